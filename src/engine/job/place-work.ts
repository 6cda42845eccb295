import { LoopxError } from '../../core/errors.ts';
import type { Todo } from '../../core/model.ts';
import { listed } from '../../core/text.ts';
import { mergeTrees } from '../../git/merge.ts';
import { failureLines } from '../../system/failure-lines.ts';
import type { WorkTree } from '../../workspace/work-tree.ts';
import { heldWork } from './held-work.ts';
import type { JobTurn } from './job-turn.ts';

/** A work tree that is ready for a turn on a Todo. */
export interface PlacedWork {
  tree: WorkTree;
  /** The parents of the commit that the turn will make: the tip of `into` and, for a merge of the base branch, its tip. */
  parents: [string, ...string[]];
  /** The Todo's own work is what differs from this. */
  base: string;
  /** The commit with the Todo's earlier work, if it has any. */
  earlier?: string;
  /** The files that merges left with conflict markers. */
  conflicts: string[];
  /** What the agent must know about the state of the work tree. */
  advice: string[];
}

async function earlierWork({ served }: JobTurn, todo: Todo): Promise<string | undefined> {
  const pushed = todo.code?.pushed ? todo.code : undefined;
  const commit = heldWork(served, todo)?.commit ?? pushed?.commit;
  return commit && (await served.run.branches.fetch(commit, pushed?.branch)) ? commit : undefined;
}

/** Puts the job's work tree at the tip of `into`, with the Todo's earlier work merged in. */
export async function placeWork(job: JobTurn, todo: Todo): Promise<PlacedWork> {
  const { served, signal } = job;
  const { git } = served.session.repo;
  const tip = await served.tip(job.recordedTip);
  const tree = await served.tree(job.treeName, tip);
  const baseTip = todo.merges_base ? await served.run.branches.freshTip(served.branches.base) : undefined;
  const found = await earlierWork(job, todo);
  const parents: PlacedWork['parents'] = baseTip ? [tip, baseTip] : [tip];
  const isBehind = async (commit: string) =>
    (await Promise.all(parents.map((parent) => git.contains(commit, parent)))).includes(false);
  // A merge of the base branch starts again once either side has moved.
  const earlier = found && !(baseTip && (await isBehind(found))) ? found : undefined;
  const toMerge = earlier ? (await isBehind(earlier)) && tip : baseTip;
  await tree.checkOut(earlier ?? tip);
  const conflicts = toMerge ? await tree.merge(toMerge) : [];

  const advice = [
    ...(todo.code && !todo.code.merged && !found
      ? ['The earlier work on this Todo is not on the remote, so start it again.']
      : []),
    ...(conflicts.length
      ? [`A merge has left conflict markers in ${listed(conflicts, 20)}. Resolve them, keeping what both sides meant.`]
      : []),
  ];
  await tree.prepare(signal).catch((error: unknown) => {
    // Earlier work or a conflict may be what breaks it, and that is the agent's to mend.
    if (!(error instanceof LoopxError && error.code === 'setup_failed' && (earlier || toMerge))) throw error;
    advice.push(`${error.message} It printed:\n${failureLines(String(error.facts.log), 600)}`);
  });
  advice.push(...tree.setUpWarnings);
  const base = baseTip ? (await mergeTrees(git, tip, baseTip)).tree : tip;
  return { tree, parents, base, earlier, conflicts, advice };
}
