/** Delivery by landing. A turn only pushes its Todo's work branch, and the Goal's lander takes it from there. */

import { readyToLand, workBranchName } from '../../core/landing/standing.ts';
import type { Todo } from '../../core/model.ts';
import { commitTree, treeOf } from '../../git/merge.ts';
import { transplant } from '../../git/transplant.ts';
import { branchRef } from '../../workspace/clone/branches.ts';
import { messagesOf } from '../commit/todo-message.ts';
import { earlierWork, forgetHeldWork } from '../job/held-work.ts';
import type { Start } from '../job/stages.ts';
import { buildBatch } from '../landing/batch.ts';
import type { LandingGoal } from '../landing/landing-goal.ts';
import type { Deliverer } from './deliverer.ts';
import { withLockFiles } from './lock-files.ts';
import { runPublishStep } from './own-steps.ts';

/** A job's work may have begun on a commit that the tip lacks. It is moved to the tip, so that this stays out. */
async function movedToTip(served: LandingGoal, { code, merges_base }: Todo, work: string, tip: string) {
  const { git, session } = served;
  const isByHand = work === code?.commit && !code.turn;
  if (isByHand || merges_base || (await git.contains(tip, `${work}^`))) return { earlier: work };
  const { tree, conflicts } = await withLockFiles(served, await transplant(git, work, tip));
  const [message = ''] = await messagesOf(served, '-1', work);
  return { earlier: await commitTree(session.repo, { tree, parents: [tip], message }), marked: conflicts };
}

/**
 * The tip, with what the job has finished and all that is to land before it. Without that, its next Todo could conflict
 * with its last. These are the commits that the lander will land, so they are built only once. While a batch
 * is known to fail, the work of other jobs is left out.
 */
async function withLastWork(served: LandingGoal, lastTodos: string[]): Promise<string> {
  const { recorded, ready } = await served.session.peek((tx) => {
    const g = served.session.goal(tx);
    return { recorded: g.progress.tip, ready: readyToLand(g, tx.now).filter(({ merges_base }) => !merges_base) };
  });
  const own = ready.filter(({ id }) => lastTodos.includes(id));
  const tip = await served.tip(recorded);
  const upToOwn = served.suspects ? own : ready.slice(0, ready.findLastIndex((todo) => own.includes(todo)) + 1);
  const { commit, offers } = await buildBatch(served, tip, upToOwn);
  // Where its own work conflicts with another's, the job goes on from its own alone.
  const hasOwn = own.every(({ id }) => offers.some(({ todo }) => todo === id));
  return hasOwn || upToOwn.length === own.length ? commit : (await buildBatch(served, tip, own)).commit;
}

export const byLanding = (served: LandingGoal): Deliverer => ({
  async goalCode({ recordedTip }) {
    const commit = await served.tip(recordedTip);
    return { commit, code: { branch: served.branches.into, commit, tree: await treeOf(served.git, commit) } };
  },

  async start({ recordedTip, lastTodos }, todo) {
    const found = await earlierWork(served, todo);
    const tip = await (found || todo.merges_base ? served.tip(recordedTip) : withLastWork(served, lastTodos));
    const baseTip = todo.merges_base ? await served.run.branches.freshTip(served.branches.base) : undefined;
    const parents: Start['parents'] = baseTip ? [tip, baseTip] : [tip];
    const moved = found ? await movedToTip(served, todo, found, tip) : undefined;
    const isEarlierWorkLost = !!todo.code && !todo.code.merged && !found;
    return { parents, ...moved, isEarlierWorkLost, branch: workBranchName(served.id, todo.id) };
  },

  keptCode: ({ turn }, _, { branch, parents }, { commit, tree }) =>
    commit ? { branch, commit, tree, pushed: true, turn: turn.id } : { commit: parents[0], tree, pushed: true },

  // Finished or not, the work is pushed with the end of the turn, so a lost machine costs only the turn in progress.
  keep: async ({ todo, captured: { commit } }, conclusion) => ({
    ...conclusion,
    refs: commit ? [{ ref: branchRef(workBranchName(served.id, todo.id)), to: commit }] : undefined,
    onWritten() {
      forgetHeldWork(served, todo);
      return conclusion.onWritten?.();
    },
  }),

  async deliver(offered) {
    if (served.steps.publish?.run && offered.captured.commit) await runPublishStep(offered);
    return { work: offered.work };
  },
});
