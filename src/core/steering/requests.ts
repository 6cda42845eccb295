/** What a person has asked for since the Goal began, and what a planner may do on the strength of it. */

import type { Draft } from '../draft.ts';
import { refused } from '../errors.ts';
import { type GoalState, type SteeringRequest, type Todo, type Turn, unique } from '../model.ts';
import { requirePerson } from '../people.ts';
import { clip } from '../text.ts';

/** Those that no plan turn has answered yet, oldest first. */
export const openRequests = ({ goal }: Pick<GoalState, 'goal'>) =>
  (goal.requests ?? []).filter(({ answer }) => !answer);

/** Whether the plan is about to change or waits for approval. No Todo starts or lands meanwhile. */
export const isPlanUnsettled = (g: GoalState) =>
  openRequests(g).length > 0 || !!g.goal.approve_plan || !!g.progress.reverting;

export function storeRequest(tx: Draft, g: GoalState, fields: Omit<SteeringRequest, 'id' | 'at' | 'by'>) {
  const earlier = g.goal.requests ?? [];
  const request: SteeringRequest = { ...fields, id: `r${earlier.length + 1}`, at: tx.now, by: tx.actor.id };
  g.goal.requests = [...earlier, request];
  return request;
}

/** Later words outrank earlier ones, so a request that took a Todo out is followed by one that wants it back. */
export function noteWantedAgain(tx: Draft, g: GoalState, { id }: Todo) {
  if (!g.goal.requests?.some(({ dropped }) => dropped?.includes(id))) return;
  const answer = { at: tx.now, by: tx.actor.id, text: '' };
  storeRequest(tx, g, { text: `Do "${id}" after all: that work is wanted again.`, todos: [id], answer });
}

/**
 * What the next plan turn reads. A writer's words get a turn of their own, so that they borrow no maintainer's
 * authority, and do not tie the hands of a planner who has another cause to change the plan.
 */
export function requestsToPlan(g: GoalState): SteeringRequest[] {
  const open = openRequests(g);
  const ofMaintainers = open.filter(({ adds_only }) => !adds_only);
  return ofMaintainers.length || g.progress.replan ? ofMaintainers : open;
}

/** The unanswered requests that a turn was started for. */
export const requestsOfTurn = (g: GoalState, turn: Turn | undefined) =>
  openRequests(g).filter(({ id }) => turn?.requests?.includes(id));

function requestsOfActor({ actor }: Draft, g: GoalState): SteeringRequest[] {
  const turn = actor.kind === 'agent' ? g.agents.get(actor.id)?.turn : undefined;
  return turn?.state === 'open' ? requestsOfTurn(g, turn) : [];
}

/** Whether the acting agent is planning for a maintainer's request. */
export const plansForMaintainer = (tx: Draft, g: GoalState) =>
  requestsOfActor(tx, g).some(({ adds_only }) => !adds_only);

/** Guards an act that is a person's, or that of the planner who carries out a maintainer's request. */
export function requirePersonOrRequest(tx: Draft, g: GoalState, act: string) {
  if (!plansForMaintainer(tx, g)) requirePerson(tx, act);
}

/** Guards a change of a Todo. The planner of a writer's request may change only those that it has added for it. */
export function requireMayChange(tx: Draft, g: GoalState, { id }: Todo) {
  const requests = requestsOfActor(tx, g);
  if (requests.length === 0 || requests.some(({ adds_only, todos }) => !adds_only || todos?.includes(id))) return;
  const message = `The writer of this request may only add work, so Todo "${id}" stays as it is. Add a Todo, or reply that a maintainer must ask.`;
  throw refused('person_required', message, 'loopx todo add "TITLE"');
}

type Consequence = 'todos' | 'dropped' | 'acceptance_added' | 'acceptance_removed';

/** Records a change of the plan on the requests that the acting agent is planning for, if there are any. */
export function noteConsequence(tx: Draft, g: GoalState, kind: Consequence, items: string[]) {
  if (items.length === 0) return;
  for (const request of requestsOfActor(tx, g)) request[kind] = unique([...(request[kind] ?? []), ...items]);
}

export const hasConsequences = ({ todos, dropped, acceptance_added, acceptance_removed }: SteeringRequest) =>
  !!(todos ?? dropped ?? acceptance_added ?? acceptance_removed);

export function answerRequests(tx: Draft, g: GoalState, requests: SteeringRequest[], words: string) {
  for (const request of requests) {
    request.answer = { at: tx.now, by: tx.actor.id, text: clip(words.trim(), 2000) };
    tx.emit(g, 'request_answered', { request: request.id, text: request.answer.text });
  }
}
