import type { Todo } from '../../core/model.ts';
import { listed } from '../../core/text.ts';
import { mergeTrees } from '../../git/merge.ts';
import { preparationFailure } from '../../workspace/installs/setup.ts';
import type { Preparing, WorkTree } from '../../workspace/work-tree.ts';
import { commitAdvice } from '../commit/commit-work.ts';
import type { GoalCode } from '../delivery/deliverer.ts';
import { delivererOf } from '../delivery/deliverers.ts';
import { withLockFiles } from '../delivery/lock-files.ts';
import { runBeforeTurn } from '../delivery/own-steps.ts';
import type { JobTurn } from './job-turn.ts';
import { restoreIgnored } from './own-work.ts';
import type { PlacedWork, Start } from './stages.ts';
import { namesNewSubmodule } from './submodule-work.ts';

/** A build that fails is the agent's to mend, so it is only told of it. With `mayMendSetup`, so is a `setup` that fails. */
async function prepareForAgent(tree: WorkTree, how: Preparing, mayMendSetup = false): Promise<string[]> {
  try {
    await tree.prepare(how);
    return [];
  } catch (error) {
    const failure = preparationFailure(error);
    if (!failure || (failure.error.code === 'setup_failed' && !mayMendSetup)) throw error;
    return [`${failure.error.message} It printed:\n${failure.details}`];
  }
}

/** Puts the job's work tree at the Goal's code, for a turn that has no Todo. */
export async function placeGoalCode(job: JobTurn, known?: GoalCode): Promise<GoalCode & { tree: WorkTree }> {
  const { served, signal } = job;
  const found = known ?? (await delivererOf(job).goalCode(job));
  const tree = served.tree(job.treeName);
  const { commit } = await runBeforeTurn(job, tree, found.commit);
  await tree.checkOut(commit);
  await prepareForAgent(tree, { signal, largeFiles: found.largeFiles });
  return { ...found, commit, tree };
}

/** Resolves the conflicts of a merge in the tree that need no agent, and gives the others. */
async function resolveInTree({ served }: JobTurn, tree: WorkTree, conflicts: string[], sides: [string, string]) {
  const merge = await mergeTrees(served.git, ...sides);
  const merged = await withLockFiles(served, merge);
  const resolved = conflicts.filter((path) => merge.sides?.has(path) && !merged.conflicts.includes(path));
  if (resolved.length) await tree.resolveAs(merged.tree, resolved);
  return conflicts.filter((path) => !resolved.includes(path));
}

/** Puts the job's work tree where the Todo starts, with its earlier work merged in. */
export async function placeWork(job: JobTurn, todo: Todo): Promise<PlacedWork> {
  const { served, signal } = job;
  const { git } = served;
  served.run.clone.secrets.refresh();
  const start = await delivererOf(job).start(job, todo);
  const [first, other] = start.parents;
  const tree = served.tree(job.treeName);
  const { commit: tip, switchedTo } = await runBeforeTurn(job, tree, first, start.branch);
  const parents: Start['parents'] = other ? [tip, other] : [tip];
  const isBehind = async (commit: string) =>
    (await Promise.all(parents.map((parent) => git.contains(commit, parent)))).includes(false);
  // A merge starts again once either side has moved.
  const earlier = start.earlier && !(other && (await isBehind(start.earlier))) ? start.earlier : undefined;
  const toMerge = earlier ? (await isBehind(earlier)) && tip : other;
  await tree.checkOut(earlier ?? tip);
  const met = toMerge ? await tree.merge(toMerge) : [];
  const unresolved = met.length ? await resolveInTree(job, tree, met, [tip, earlier ?? other ?? tip]) : [];
  const conflicts = [...(start.marked ?? []), ...unresolved];

  const advice = [
    ...commitAdvice(job),
    ...(start.isEarlierWorkLost
      ? ['The earlier work on this Todo cannot be had on this machine, so start it again.']
      : []),
    ...(conflicts.length
      ? [`A merge has left conflict markers in ${listed(conflicts, 20)}. Resolve them, keeping what both sides meant.`]
      : []),
  ];
  const how = { signal, largeFiles: start.largeFiles, withoutSubmodules: await namesNewSubmodule({ tree, parents }) };
  // Earlier work or a conflict may be what breaks `setup`.
  advice.push(...(await prepareForAgent(tree, how, !!(earlier || toMerge))));
  tree.beginTurn(`${todo.id}.${job.turn.id}`);
  restoreIgnored(tree, todo);
  const base = other ? (await mergeTrees(git, tip, other)).tree : tip;
  return { ...start, tree, parents, base, earlier, conflicts, advice, switchedTo, isOnOwnCommit: tip !== first };
}
