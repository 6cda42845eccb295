import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { world } from '../support/world.js';

/**
 * The last release of format 2 wrote this state. In Goal `redirected`, two Gates were rejected with "instead" in the
 * note, and agent `one` has begun to plan. `rejected` has a plain rejection, `waiting` has an open Gate on a scope and
 * a dropped Todo, and a rejection has paused `paused`.
 */
function releasedState() {
  const made = world();
  const repo = made.repo();
  const input = readFileSync('test/fixtures/format-2-gates.fast-export');
  execFileSync('git', ['fast-import', '--quiet'], { cwd: repo.dir, env: repo.env, input });
  made.setTime('2026-12-29T21:21:00Z');
  return repo;
}

async function blockedIn(repo, goal) {
  const { todos } = await repo.ok(`todo list --goal-id ${goal}`);
  return todos.filter(({ state }) => state === 'blocked').map(({ id }) => id);
}

test('every Gate blocks what it blocked, before the first write and after it', async () => {
  const repo = releasedState();
  const blocked = () => Promise.all(['redirected', 'rejected', 'waiting'].map((goal) => blockedIn(repo, goal)));
  expect(await blocked()).toEqual([['a', 'b'], ['a'], ['a']]);
  await repo.ok('goal note Later --goal-id waiting --as-person');
  expect(await blocked()).toEqual([['a', 'b'], ['a'], ['a']]);

  const progress = (goal) => parse(repo.git(`show loopx/state:goals/${goal}/progress.yaml`));
  expect(progress('redirected').replan).toEqual({ rejected: ['g', 'h'], since: expect.any(String) });
  expect(progress('paused').paused_by_gate).toBe('g-a4sdu70');
  expect((await repo.ok('gate show g --goal-id rejected')).gate.answer).not.toHaveProperty('instead');
  expect((await repo.ok('verify')).problems).toEqual([]);
});

test('a note that held "instead" still lets the successor go on, once the turn that was planning ends', async () => {
  const repo = releasedState();
  const one = (line) => repo.ok(`${line} --goal-id redirected --agent-id one`);
  expect((await one('gate show g')).gate.answer.instead).toBe('Archive the rows instead');
  await one('turn start --resume');
  await one('todo add Archive --id a2');
  await one('todo supersede a --by a2');
  await one('turn finish --summary Planned');
  expect(await blockedIn(repo, 'redirected')).toEqual([]);
  expect((await one('turn start')).packet).toMatch(/work on .*instead: Archive the rows instead/s);
});
