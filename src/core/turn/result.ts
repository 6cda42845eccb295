/** What follows from the plan or the question that an agent left in its result file. */

import type { Draft } from '../draft.ts';
import { openGate } from '../gate/open.ts';
import { applyPlan } from '../goal/apply.ts';
import type { GoalState, Plan, TurnResult } from '../model.ts';
import { given } from '../model.ts';
import { liveTodo } from '../todo/find.ts';
import { supersedeTodo } from '../todo/retire.ts';
import type { OwnTurn } from './finish.ts';

/** The plan in a result, not yet validated as one. */
export function planIn({ plan, goal, todos, gates }: TurnResult): object | undefined {
  const parts = given({ goal, todos, gates });
  return Array.isArray(plan) ? { todos: plan } : (plan ?? (Object.keys(parts).length ? parts : undefined));
}

export interface ResultRequests extends Pick<TurnResult, 'question' | 'options' | 'supersede'> {
  plan?: Plan;
}

/** Does what the agent could have done with `goal apply`, `todo supersede` and `gate open`. A question blocks the work of its turn. */
export function applyRequests(tx: Draft, g: GoalState, { todo }: OwnTurn, requests: ResultRequests) {
  const { plan, supersede = [], question, options } = requests;
  if (plan) applyPlan(tx, g, plan);
  for (const { id, by } of supersede) supersedeTodo(tx, g, liveTodo(tx, g, id), liveTodo(tx, g, by));
  if (question?.trim())
    openGate(tx, g, { question, options, ...(todo ? { blocks: [todo.id] } : { blocks_goal: true }) });
}
