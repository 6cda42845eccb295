import { LoopxError } from '../../core/errors.ts';
import type { Todo } from '../../core/model.ts';
import { listed } from '../../core/text.ts';
import { mergeTrees } from '../../git/merge.ts';
import { failureLines } from '../../system/failure-lines.ts';
import type { WorkTree } from '../../workspace/work-tree.ts';
import type { GoalCode } from '../delivery/deliverer.ts';
import { delivererOf } from '../delivery/deliverers.ts';
import { runBeforeTurn } from '../delivery/own-steps.ts';
import type { JobTurn } from './job-turn.ts';
import type { PlacedWork, Start } from './stages.ts';

/** Puts the job's work tree at the Goal's code, for a turn that has no Todo. */
export async function placeGoalCode(job: JobTurn): Promise<GoalCode & { tree: WorkTree }> {
  const { served, signal } = job;
  const found = await delivererOf(job).goalCode(job);
  const tree = await served.tree(job.treeName, found.commit);
  const { commit } = await runBeforeTurn(job, tree, found.commit);
  await tree.checkOut(commit);
  await tree.prepare(signal, found.largeFiles);
  return { ...found, commit, tree };
}

/** Puts the job's work tree where the Todo starts, with its earlier work merged in. */
export async function placeWork(job: JobTurn, todo: Todo): Promise<PlacedWork> {
  const { served, signal } = job;
  const { git } = served;
  const start = await delivererOf(job).start(job, todo);
  const [first, other] = start.parents;
  const tree = await served.tree(job.treeName, first);
  const { commit: tip, switchedTo } = await runBeforeTurn(job, tree, first, start.branch);
  const parents: Start['parents'] = other ? [tip, other] : [tip];
  const isBehind = async (commit: string) =>
    (await Promise.all(parents.map((parent) => git.contains(commit, parent)))).includes(false);
  // A merge starts again once either side has moved.
  const earlier = start.earlier && !(other && (await isBehind(start.earlier))) ? start.earlier : undefined;
  const toMerge = earlier ? (await isBehind(earlier)) && tip : other;
  await tree.checkOut(earlier ?? tip);
  const conflicts = toMerge ? await tree.merge(toMerge) : [];

  const advice = [
    ...(start.isEarlierWorkLost
      ? ['The earlier work on this Todo cannot be had on this machine, so start it again.']
      : []),
    ...(conflicts.length
      ? [`A merge has left conflict markers in ${listed(conflicts, 20)}. Resolve them, keeping what both sides meant.`]
      : []),
  ];
  await tree.prepare(signal, start.largeFiles).catch((error: unknown) => {
    // Earlier work or a conflict may be what breaks it, and that is the agent's to mend.
    if (!(error instanceof LoopxError && error.code === 'setup_failed' && (earlier || toMerge))) throw error;
    advice.push(`${error.message} It printed:\n${failureLines(String(error.facts.log), 600)}`);
  });
  advice.push(...tree.setUpWarnings);
  const base = other ? (await mergeTrees(git, tip, other)).tree : tip;
  return { ...start, tree, parents, base, earlier, conflicts, advice, switchedTo };
}
