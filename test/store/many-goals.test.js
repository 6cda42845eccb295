import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { applyPlan, completeTodo } from '../../src/index.ts';
import { gitCommandsOf, small } from './support.js';

test('verify, export and doctor start no more git processes for more Goals, and status gives each a line', async () => {
  const { repo } = await small();
  const session = await repo.session();
  const countsAfterAdding = async (prefix) => {
    const ids = [1, 2, 3, 4, 5, 6].map((n) => prefix + n);
    const todos = [
      { id: 'a', title: 'First' },
      { id: 'b', title: 'Second', depends_on: ['a'] },
    ];
    await Promise.all(ids.map((id) => applyPlan(session, { plan: { goal: { id, objective: id }, todos } })));
    await Promise.all(ids.map((id) => completeTodo(session.with({ goal_id: id }), { id: 'a', summary: 'Done' })));
    await repo.ok('status');
    const counts = {};
    for (const line of ['doctor', 'verify', 'export']) {
      rmSync(join(repo.dir, '.git', 'loopx', 'sound'), { force: true });
      counts[line] = (await gitCommandsOf(repo, line)).length;
    }
    return counts;
  };
  const first = await countsAfterAdding('x');
  expect(await countsAfterAdding('y')).toEqual(first);
  expect((await repo.text('status')).out.match(/^.*\b[xy]\d\b/gm)).toHaveLength(12);
});
