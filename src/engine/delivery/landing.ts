/** Delivery by landing. A turn only pushes its Todo's work branch, and the Goal's lander takes it from there. */

import { workBranchName } from '../../core/landing/standing.ts';
import type { Todo } from '../../core/model.ts';
import { commitTree, treeOf } from '../../git/merge.ts';
import { transplant } from '../../git/transplant.ts';
import { branchRef } from '../../workspace/clone/branches.ts';
import { messagesOf } from '../commit/todo-message.ts';
import { earlierWork, forgetHeldWork } from '../job/held-work.ts';
import type { Start } from '../job/stages.ts';
import type { LandingGoal } from '../landing/landing-goal.ts';
import type { Deliverer } from './deliverer.ts';
import { runPublishStep } from './own-steps.ts';

/** A job's work that began on a commit which a forced push has removed is moved to the tip, so that this stays removed. */
async function withoutLostCommits(served: LandingGoal, { code, merges_base }: Todo, work: string, tip: string) {
  const { git, session } = served;
  const isByHand = work === code?.commit && !code.turn;
  if (isByHand || merges_base || (await git.contains(tip, `${work}^`))) return work;
  const { tree } = await transplant(git, work, tip);
  const [message = ''] = await messagesOf(served, '-1', work);
  return commitTree(session.repo, { tree, parents: [tip], message });
}

export const byLanding = (served: LandingGoal): Deliverer => ({
  async goalCode({ recordedTip }) {
    const commit = await served.tip(recordedTip);
    return { commit, code: { branch: served.branches.into, commit, tree: await treeOf(served.git, commit) } };
  },

  async start({ recordedTip }, todo) {
    const tip = await served.tip(recordedTip);
    const baseTip = todo.merges_base ? await served.run.branches.freshTip(served.branches.base) : undefined;
    const parents: Start['parents'] = baseTip ? [tip, baseTip] : [tip];
    const found = await earlierWork(served, todo);
    const earlier = found && (await withoutLostCommits(served, todo, found, tip));
    const isEarlierWorkLost = !!todo.code && !todo.code.merged && !earlier;
    return { parents, earlier, isEarlierWorkLost, branch: workBranchName(served.id, todo.id) };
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
