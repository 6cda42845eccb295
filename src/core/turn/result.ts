/** What follows from the plan or the question that an agent left in its result file. */

import type { Draft } from '../draft.ts';
import { openGate } from '../gate/open.ts';
import { applyPlan } from '../goal/apply.ts';
import type { GoalState, Plan, TurnResult } from '../model.ts';
import { given } from '../model.ts';
import type { OwnTurn } from './finish.ts';

/** The plan in a result, not yet validated as one. */
export function planIn({ plan, goal, todos, gates }: TurnResult): object | undefined {
  const parts = given({ goal, todos, gates });
  return Array.isArray(plan) ? { todos: plan } : (plan ?? (Object.keys(parts).length ? parts : undefined));
}

export interface Requests extends Pick<TurnResult, 'question' | 'options'> {
  plan?: Plan;
}

/** Does what the agent could have done with `goal apply` and `gate open`. A question blocks the work of its turn. */
export function applyRequests(tx: Draft, g: GoalState, { todo }: OwnTurn, { plan, question, options }: Requests) {
  if (plan) applyPlan(tx, g, plan);
  if (question?.trim())
    openGate(tx, g, { question, options, ...(todo ? { blocks: [todo.id] } : { blocks_goal: true }) });
}
