/** The hand-overs that a run shows: each when it is made, and all at its end. */

import type { Draft } from '../../core/draft.ts';
import { isAudited } from '../../core/goal/verdict.ts';
import { type HandOver, handOverOf } from '../../core/hand-over/hand-over.ts';
import type { GoalStatus } from '../../core/status.ts';
import type { RunContext } from './context.ts';
import type { ReportedGoal } from './options.ts';

/** Nothing, while no audit of the Goal's work stands. */
function standingHandOver(tx: Draft, goalId: string): HandOver | undefined {
  const g = tx.state.goals.get(goalId);
  return g && isAudited(g) ? handOverOf(tx, g) : undefined;
}

export function reportedGoal(
  tx: Draft,
  { goal_id, status, outcome, into, waiting_on, next_actor, usage }: GoalStatus,
): ReportedGoal {
  const hand_over = standingHandOver(tx, goal_id);
  return { goal_id, status, outcome, into, waiting_on, next_actor, usage, verified: !!hand_over?.verified, hand_over };
}

/** A run goes on until the merge, so in the morning this is the last that it has printed. One that ends here reports it. */
export async function announceHandOver(run: RunContext, goal_id: string) {
  if (run.input.until_idle || run.named) return;
  const hand_over = await run.clone.session.peek((tx) => standingHandOver(tx, goal_id));
  if (hand_over) run.emit({ kind: 'hand_over', goal_id, hand_over });
}
