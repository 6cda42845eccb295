import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stashCommands } from '../../src/core/landing/call.ts';
import { CHECK, filesOn, fresh, scripted } from './support.js';

const CONFIG = '.loopx/config.yaml';
const PLAN = 'docs/plans/my plan.md';

test('the merge command works as printed over an uncommitted config and plan, and loses neither', async () => {
  const { world, repo, code } = fresh({ files: { 'src/keep': '' } });
  const mine = {
    [CONFIG]: `# Mine\nchecks: { lint: { run: '${CHECK}' } }\n`,
    [PLAN]: '# Plan: Ship\n\n### Task 1: Add a\n- [ ] Write it\n',
  };
  repo.write({ ...mine, 'README.md': 'Edited\n', 'notes.txt': 'Other\n' });
  const { goals } = await repo.run('run --until-idle --plan', [PLAN], '--test', [CHECK], '--', scripted(world));
  const [{ command }, env] = [goals[0].hand_over.next, { ...repo.env, GIT_CONFIG_NOSYSTEM: '1' }];
  const merge = () => execFileSync('sh', ['-c', command], { cwd: join(repo.dir, 'src'), env, stdio: 'pipe' });
  expect(readFileSync(join(repo.dir, CONFIG), 'utf8')).toBe(mine[CONFIG]);
  expect(JSON.stringify(goals[0].hand_over.sections)).toContain(`${CONFIG}, ${PLAN} must go to your stash`);

  merge();
  // Now there is nothing to put away, as in any other clone.
  merge();

  expect(filesOn(code, 'main')).toEqual(expect.arrayContaining([CONFIG, PLAN]));
  expect(repo.git('status --porcelain')).toBe(' M README.md\n?? notes.txt');
  const stashed = (path, at) => `${repo.git('show', [`stash@{${at}}^3:${path}`])}\n`;
  expect([stashed(PLAN, 0), stashed(CONFIG, 1)]).toEqual([mine[PLAN], mine[CONFIG]]);
});

test('copies are stashed under their names, and nothing else is, though some are deleted or oddly named', () => {
  const { repo } = fresh();
  const copies = ['!plan.md', 'plans/[a].md', 'plans/gone.md', 'plans/tasks.md'];
  repo.write(Object.fromEntries([...copies, 'plans/a.md'].map((path) => [path, 'Mine\n'])));
  rmSync(join(repo.dir, 'plans/gone.md'));
  const env = { ...repo.env, GIT_CONFIG_NOSYSTEM: '1' };
  execFileSync('sh', ['-c', stashCommands(copies).join(' && ')], { cwd: repo.dir, env, stdio: 'pipe' });

  expect(repo.git('status --porcelain -uall')).toBe('?? plans/a.md');
  expect(repo.git('stash list').match(/\S+$/gm)).toEqual(['plans/tasks.md', 'plans/[a].md', '!plan.md']);
});
