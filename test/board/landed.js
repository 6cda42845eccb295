// A Goal whose work has landed, made with git and the rules alone. It costs a fraction of a run.
import { prepareGoal } from '../../src/core/landing/prepare.ts';
import { retire } from '../../src/core/todo/retire.ts';
import { project } from '../support/world.js';

export const INTO = 'loopx/goal/ship';

export async function landing({ todos, files, into = INTO, ...options }) {
  const { repo, world } = await project({
    plan: { goal: { id: 'ship', objective: 'Ship it' }, todos },
    files,
    ...options,
  });
  const session = await repo.session();
  const change = (rule) => session.change('run land', {}, (tx, g) => void rule(tx, g) ?? {});
  const start = repo.git('rev-parse HEAD');
  repo.git('switch -q -C', into);
  await change((tx, g) =>
    prepareGoal(tx, g, { into, base: 'main', commit: start, onBase: start, jobs: 1, checks: [], config: {} }),
  );
  const commit = (id, changed) => repo.commit(changed, `Do ${id}\n\nLoopx-Goal: ship\nLoopx-Todo: ${id}`);
  /** Commits files as a Todo's work, and finishes that Todo with these further fields. */
  async function land(id, changed, fields) {
    const merged = commit(id, changed);
    const code = { commit: merged, merged, tree: repo.git('rev-parse HEAD^{tree}'), pushed: true };
    await change((tx, g) => {
      retire(tx, g, Object.assign(g.todos.get(id), { code }, fields), 'done');
      g.progress.tip = merged;
    });
    return merged;
  }
  return { repo, world, change, commit, land };
}
