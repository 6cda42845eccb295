/** A digest of what a person has in front of them when they act. An act that names an older one is refused. */

import type { Review } from '../app/proposal/review.ts';
import { byAge, type Gate, type Goal, type GoalState, type Todo } from '../core/model.ts';
import { settledByRequest } from '../core/steering/steer.ts';
import { digest } from '../system/digest.ts';

export const versionOf = (...facts: unknown[]) => digest(JSON.stringify(facts));

/** All of a plan. The question about it has only the start of each part. */
export const wholePlan = ({ goal, todos }: GoalState) => ({
  todos: [...todos.values()].sort(byAge).map(({ id, title, body, depends_on }) => ({ id, title, body, depends_on })),
  acceptance: goal.acceptance.map(({ text }) => text),
  assumptions: goal.assumptions ?? [],
});

export const asksAboutPlan = ({ origin, status }: Gate) => origin?.kind === 'plan' && status === 'open';

export function gateVersion(g: GoalState, gate: Gate) {
  const { question, options, status, answer, blocks, scope, blocks_goal } = gate;
  return versionOf(question, options, status, answer, blocks, scope, blocks_goal, asksAboutPlan(gate) && wholePlan(g));
}

export const statusVersion = (goal: Goal) => versionOf(goal.status, goal.reason, goal.status_by);

export const budgetVersion = (goal: Goal) => versionOf(goal.budget_usd);

/** A request also settles some questions, and so lets a plan start. */
export const steeringVersion = (g: GoalState) => versionOf(settledByRequest(g).map((gate) => gateVersion(g, gate)));

/** `todos` are all that would go. */
export const revertVersion = (todos: Todo[]) =>
  versionOf(todos.map(({ id, title, code }) => JSON.stringify([id, title, code?.merged])).sort());

/** The same commit may do something else to a state that has moved on. */
export const proposalVersion = ({ head, changes }: Review) => versionOf(head, changes);
