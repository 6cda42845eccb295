import { dropTipRepair } from '../../core/landing/failing-tip.ts';
import type { GoalState } from '../../core/model.ts';
import { repairTip } from '../blame/culprit.ts';
import { trySteadily } from '../blame/steady.ts';
import type { LandingGoal } from './landing-goal.ts';

/**
 * Runs the checks on what a person has pushed to `into`, before more work builds on it. With no Todo left, the audit does
 * that. Returns whether it has run them.
 */
export async function judgePushedTip(served: LandingGoal, { goal, progress: { tip }, todos }: GoalState) {
  if (!tip || todos.size === 0) return false;
  const { failure } = await trySteadily(served, tip, goal.checks);
  if (failure) await repairTip(served, tip, failure);
  else if ([...todos.values()].some((todo) => todo.repairs_tip))
    await served.session.change(
      'run repair',
      { tip },
      (tx, g) => (g.progress.tip === tip && dropTipRepair(tx, g, tip)) || {},
    );
  return true;
}
