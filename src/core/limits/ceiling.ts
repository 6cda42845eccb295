/**
 * A new Goal with no budget has a ceiling in its place. Nobody chose that, so it does less than a budget: it counts only
 * cost that was reported and that no subscription covered, cuts no turn short, and asks nothing about unknown cost.
 */

import type { Goal, GoalState } from '../model.ts';

export const DEFAULT_CEILING_USD = 50;

/** A budget as a person gives it. `none` lifts the ceiling too. */
export type Budget = number | 'none';

export const spendingLimitOf = ({ budget_usd, ceiling_usd }: Pick<Goal, 'budget_usd' | 'ceiling_usd'>) =>
  budget_usd ?? ceiling_usd;

export function setBudget(goal: Goal, budget: Budget) {
  Object.assign(goal, { budget_usd: budget === 'none' ? undefined : budget, ceiling_usd: undefined });
}

/** The cost that counts toward the Goal's budget, or else toward its ceiling. */
export function countedUsd({ goal, progress }: GoalState): number {
  const { cost_usd = 0, subscription_usd = 0 } = progress.usage ?? {};
  return goal.budget_usd === undefined ? Math.max(0, Number((cost_usd - subscription_usd).toFixed(6))) : cost_usd;
}

/** Until cost has counted toward the ceiling, a budget is a first choice. After that, a higher one raises the limit. */
export const isCeilingInUse = (g: GoalState) => g.goal.ceiling_usd !== undefined && countedUsd(g) > 0;
