import type { JobTurn } from '../job/job-turn.ts';
import { LandingGoal } from '../landing/landing-goal.ts';
import type { UnpinnedGoal } from '../start/unpinned-goal.ts';
import type { Deliverer } from './deliverer.ts';
import { byLanding } from './landing.ts';
import { byPush } from './push.ts';
import { toWorkTree } from './work-tree.ts';

export function delivererOf({ served }: JobTurn): Deliverer {
  if (served instanceof LandingGoal) return byLanding(served);
  const { delivery, named, sharedBranch } = served as UnpinnedGoal;
  return delivery === 'work_tree' ? toWorkTree(served, named.user) : byPush(served, sharedBranch);
}
