/** Merging the base branch into a Goal's own. */

import { CONFIG_PATH } from '../../app/config/loaded.ts';
import { configTextAt } from '../../app/config/pin.ts';
import type { Session } from '../../app/session/session.ts';
import type { Draft } from '../../core/draft.ts';
import {
  recordBaseMerged,
  recordFailingBase,
  recordMendedBase,
  recordTriedBase,
  requestBaseMerge,
} from '../../core/landing/base.ts';
import { recordHandoverMerged } from '../../core/landing/handover.ts';
import { awaitedHandover, hasOwnBranch } from '../../core/landing/standing.ts';
import type { GoalState } from '../../core/model.ts';
import { listed } from '../../core/text.ts';
import { mergedAs, mergeTrees, treeWithFile } from '../../git/merge.ts';
import { branchRef } from '../../workspace/clone/branches.ts';
import { ownCommit } from '../commit/own-commit.ts';
import { withLockFiles } from '../delivery/lock-files.ts';
import { attendToForcedOff } from './forced-off.ts';
import type { LandingGoal, TryOnTip } from './landing-goal.ts';

/**
 * Merges the two tips. If both added the config file, that of the base branch wins; the Goal goes on with its pinned
 * one.
 */
async function mergeWithBase(served: LandingGoal, tip: string, baseTip: string) {
  const { repo } = served.session;
  const merged = await withLockFiles(served, await mergeTrees(repo.git, tip, baseTip));
  const theirs = merged.conflicts.includes(CONFIG_PATH) ? configTextAt(repo.git, baseTip) : undefined;
  const plain = await mergeTrees(repo.git, tip, baseTip, { isPlain: true });
  if (theirs === undefined) return { ...merged, differsFromPlainMerge: plain.tree !== merged.tree };
  const tree = await treeWithFile(repo, merged.tree, CONFIG_PATH, theirs);
  return { tree, conflicts: merged.conflicts.filter((path) => path !== CONFIG_PATH), differsFromPlainMerge: true };
}

/**
 * Tries the work together with the base branch as that is now, and merges it in. While a person is asked to merge, each
 * push would cost them a new look, so a merge that passes is then only tried.
 */
export async function mergeBase(served: LandingGoal, g: GoalState, tryOnTip: TryOnTip) {
  const { run, session, branches } = served;
  const { repo } = session;
  const { handover, failing_base } = g.progress;
  if (!hasOwnBranch(g.goal) || handover?.merged) return;
  const baseTip = await run.branches.freshTip(branches.base);
  if (!baseTip) return;
  if (handover && (await recordIfMerged(served, g, baseTip))) return;
  const tip = await served.tip(g.progress.tip);
  // Somebody has pushed just now, and the lander takes that in first.
  if (tip !== g.progress.tip) return;
  if (await attendToForcedOff(served, g, { tip, baseTip }, tryOnTip)) return;
  // A base that has failed is tried once more by each run and each audit, since the cause may have passed.
  if (baseTip === failing_base && baseTip === served.failedBase) return;
  if (!failing_base && baseTip === awaitedHandover(g)?.tried_base) return;
  if ([...g.todos.values()].some((todo) => todo.merges_base || todo.repairs_tip)) return;

  const write = (on: Session, rule: (tx: Draft, g: GoalState) => void) =>
    on.change('run merge', { baseTip }, (tx, now) => rule(tx, now) ?? {});
  const leaveAsItIs = async () => {
    if (failing_base) await write(session, (tx, now) => recordMendedBase(tx, now, baseTip));
    if (handover && (await session.forge()).opensPulls)
      await write(session, (tx, now) => recordTriedBase(tx, now, { tip, baseTip }));
  };
  if (await repo.git.contains(tip, baseTip)) return leaveAsItIs();
  const { tree, conflicts, differsFromPlainMerge } = await mergeWithBase(served, tip, baseTip);
  const message = `Merge ${branches.base} into ${branches.into}\n\nLoopx-Goal: ${served.id}\n`;
  const commit = conflicts.length ? undefined : await ownCommit(served, { tree, parents: [tip, baseTip], message });
  const { failure } = commit ? await tryOnTip(tip, commit) : {};
  const isOffered = !!awaitedHandover(g);
  if (commit && !failure) {
    if (isOffered && !differsFromPlainMerge) {
      run.notice(`${branches.base} has moved to ${baseTip.slice(0, 10)}, and the work passes the checks with it too.`);
      return leaveAsItIs();
    }
    await run.branches.moveWith(session, [{ ref: branchRef(branches.into), from: tip, to: commit }], (on) =>
      write(on, (tx, now) => recordBaseMerged(tx, now, commit)),
    );
    served.noteReached(commit);
    return run.notice(`Merged ${branches.base} (${baseTip.slice(0, 10)}) into ${branches.into}.`);
  }
  if ((await tryOnTip(tip, baseTip)).failure) {
    await write(session, (tx, now) => recordFailingBase(tx, now, baseTip));
    served.failedBase = baseTip;
    const then = isOffered
      ? 'the call to merge is withdrawn.'
      : 'it is not merged in. Work goes on from the last green base.';
    return run.notice(`${branches.base} fails the checks by itself at ${baseTip.slice(0, 10)}, so ${then}`);
  }
  const why = failure
    ? { summary: `Merged together, ${failure.summary}.`, details: failure.details }
    : { summary: `They conflict in ${listed(conflicts, 20)}.` };
  await write(session, (tx, now) => {
    requestBaseMerge(tx, now, why);
    now.progress.failing_base = undefined;
  });
  if (isOffered) run.notice(`${branches.base} has moved, and the call to merge is withdrawn. ${why.summary}`);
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
