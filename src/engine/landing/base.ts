/** Merging the base branch into a Goal's own. */

import { CONFIG_PATH } from '../../app/config/loaded.ts';
import { configTextAt } from '../../app/config/pin.ts';
import type { Session } from '../../app/session/session.ts';
import type { Draft } from '../../core/draft.ts';
import { recordHandoverMerged } from '../../core/landing/handover.ts';
import { recordBaseMerged, recordFailingBase, requestBaseMerge } from '../../core/landing/land.ts';
import { hasOwnBranch } from '../../core/landing/standing.ts';
import type { GoalState } from '../../core/model.ts';
import { listed } from '../../core/text.ts';
import { commitTree, mergedAs, mergeTrees, treeWithFile } from '../../git/merge.ts';
import { branchRef } from '../../workspace/clone/branches.ts';
import type { Trial } from '../delivery/trial.ts';
import type { LandingGoal } from './landing-goal.ts';

/**
 * Merges the two tips. If both added the config file, that of the base branch wins; the Goal goes on with its pinned
 * one.
 */
async function mergeWithBase({ session: { repo } }: LandingGoal, tip: string, baseTip: string) {
  const merged = await mergeTrees(repo.git, tip, baseTip);
  const theirs = merged.conflicts.includes(CONFIG_PATH) ? configTextAt(repo.git, baseTip) : undefined;
  if (theirs === undefined) return { ...merged, differsFromPlainMerge: false };
  const tree = await treeWithFile(repo, merged.tree, CONFIG_PATH, theirs);
  return { tree, conflicts: merged.conflicts.filter((path) => path !== CONFIG_PATH), differsFromPlainMerge: true };
}

/** `tryMerged` runs the Goal's checks on a commit that is meant to follow a tip. */
export async function mergeBase(
  served: LandingGoal,
  g: GoalState,
  tryMerged: (tip: string, commit: string) => Promise<Trial>,
) {
  const { run, session, branches } = served;
  const { repo } = session;
  const { handover, failing_base } = g.progress;
  if (!hasOwnBranch(g.goal) || handover?.merged || [...g.todos.values()].some((todo) => todo.merges_base)) return;
  const baseTip = await run.branches.freshTip(branches.base);
  if (!baseTip) return;
  if (handover && (await recordIfMerged(served, g, baseTip))) return;
  const tip = await served.tip(g.progress.tip);
  if (await repo.git.contains(tip, baseTip)) return;
  const { tree, conflicts, differsFromPlainMerge } = await mergeWithBase(served, tip, baseTip);
  // After the hand-over, each push would make the person review again. So the base is merged in only if it conflicts.
  if (handover ? conflicts.length === 0 && !differsFromPlainMerge : baseTip === failing_base) return;

  const message = `Merge ${branches.base} into ${branches.into}\n\nLoopx-Goal: ${served.id}\n`;
  const commit = conflicts.length ? undefined : await commitTree(repo, { tree, parents: [tip, baseTip], message });
  const { failure } = commit ? await tryMerged(tip, commit) : {};
  const write = (on: Session, rule: (tx: Draft, g: GoalState) => void) =>
    on.change('run merge', { baseTip }, (tx, now) => rule(tx, now) ?? {});
  if (commit && !failure) {
    await run.branches.moveWith(session, [{ ref: branchRef(branches.into), from: tip, to: commit }], (on) =>
      write(on, (tx, now) => recordBaseMerged(tx, now, commit)),
    );
    served.noteReached(commit);
    return run.notice(`Merged ${branches.base} (${baseTip.slice(0, 10)}) into ${branches.into}.`);
  }
  if (!handover && (await tryMerged(tip, baseTip)).failure) {
    await write(session, (tx, now) => recordFailingBase(tx, now, baseTip));
    return run.notice(
      `${branches.base} fails the checks by itself at ${baseTip.slice(0, 10)}, so it is not merged in. Work goes on from the last green base.`,
    );
  }
  const why = failure
    ? `Merged together, ${failure.summary}.\n${failure.details}`
    : `They conflict in ${listed(conflicts, 20)}.`;
  await write(session, (tx, now) => requestBaseMerge(tx, now, why));
}

/** Records a merge that was made without a forge, or that no sync has read yet. */
async function recordIfMerged(served: LandingGoal, g: GoalState, baseTip: string): Promise<boolean> {
  const { session } = served;
  const { tip } = g.progress;
  if (!tip || !(await served.fetchLanded(tip)) || !(await mergedAs(session.repo.git, tip, baseTip))) return false;
  await session.change(
    'run merged',
    { tip },
    (tx, now) => (now.progress.tip === tip && recordHandoverMerged(tx, now, tip)) || {},
  );
  return true;
}
