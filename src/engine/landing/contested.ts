import { blockingGates } from '../../core/gate/blocking.ts';
import { Line, waitForResolution } from '../../core/landing/line.ts';
import type { GoalState, Todo } from '../../core/model.ts';
import { pathsIn } from '../../git/changes.ts';
import type { LandingGoal } from './landing-goal.ts';

/**
 * While an agent resolves a conflict in a file, other work on that file waits behind it. Otherwise the resolution would
 * conflict again. Returns whether any has to wait.
 */
export async function holdContestedWork(served: LandingGoal, g: GoalState, tip: string, ready: Todo[]) {
  const { contested } = new Line(g, blockingGates(g));
  const held: [id: string, files: string[]][] = [];
  for (const { id, code, conflict } of contested.length ? ready : []) {
    if (conflict || !code?.commit || !(await served.run.branches.fetch(code.commit, code.branch))) continue;
    const range = code.turn ? [`${code.commit}^`, code.commit] : ['--merge-base', tip, code.commit];
    const changed = pathsIn(await served.git.maybe(['diff-tree', '-r', '-z', '--name-only', ...range]));
    const files = changed.filter((path) => contested.includes(path));
    if (files.length) held.push([id, files]);
  }
  if (held.length === 0) return false;
  await served.session.change('run queue', { held }, (tx, now) => {
    for (const [id, files] of held) waitForResolution(tx, now, id, files);
    return {};
  });
  return true;
}
