/** Delivery by landing. A turn only pushes its Todo's work branch, and the Goal's lander takes it from there. */

import { workBranchName } from '../../core/landing/standing.ts';
import { treeOf } from '../../git/merge.ts';
import { branchRef } from '../../workspace/clone/branches.ts';
import { earlierWork, forgetHeldWork } from '../job/held-work.ts';
import type { Start } from '../job/stages.ts';
import type { LandingGoal } from '../landing/landing-goal.ts';
import type { Deliverer } from './deliverer.ts';

export const byLanding = (served: LandingGoal): Deliverer => ({
  async goalCode({ recordedTip }) {
    const commit = await served.tip(recordedTip);
    return { commit, code: { branch: served.branches.into, commit, tree: await treeOf(served.git, commit) } };
  },

  async start({ recordedTip }, todo) {
    const tip = await served.tip(recordedTip);
    const baseTip = todo.merges_base ? await served.run.branches.freshTip(served.branches.base) : undefined;
    const parents: Start['parents'] = baseTip ? [tip, baseTip] : [tip];
    const earlier = await earlierWork(served, todo);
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

  deliver: async ({ work }) => ({ work }),
});
