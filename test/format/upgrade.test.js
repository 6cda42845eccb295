import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { world } from '../support/world.js';

const settingsIn = (repo) => repo.git('show loopx/state:loopx.yaml');

function releasedState(format = 1) {
  const made = world();
  const repo = made.repo();
  const input = readFileSync(`test/fixtures/format-${format}.fast-export`);
  execFileSync('git', ['fast-import', '--quiet'], { cwd: repo.dir, env: repo.env, input });
  const { now, answers } = JSON.parse(readFileSync(`test/fixtures/format-${format}.json`, 'utf8'));
  made.setTime(now);
  return { repo, answers };
}

test.each([1, 2])('the first write to a state of format %i upgrades it in a commit of its own', async (format) => {
  const { repo, answers } = releasedState(format);
  const [settings, before] = [settingsIn(repo), await repo.ok('export')];
  expect(before.goals).toMatchObject(answers.export.goals);
  expect(settings).toMatch(`format: ${format}`);
  const { warnings } = await repo.ok('goal note Later --goal-id ship --as-person');
  expect(warnings).toContainEqual(expect.stringContaining('now in format 3'));
  expect(settingsIn(repo)).toBe(settings.replace(`format: ${format}`, 'format: 3'));
  expect(repo.git('log -1 --format=%s loopx/state^')).toBe(`Upgrade the state from format ${format} to format 3`);
  const noted = { notes: expect.any(Array), updated_at: expect.any(String) };
  const goals = before.goals.map((goal) => (goal.id === 'ship' ? { ...goal, ...noted } : goal));
  expect((await repo.ok('export')).goals).toEqual(goals);
  expect((await repo.ok('verify')).problems).toEqual([]);
});
