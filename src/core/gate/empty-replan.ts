/** The question after a plan turn that was needed and changed nothing. */

import type { Draft } from '../draft.ts';
import { derivedId } from '../ids.ts';
import { byAge, type Gate, type GoalState, type SteeringRequest } from '../model.ts';
import { clip, oneLine } from '../text.ts';
import { ask, gatesAbout } from './ask.ts';

/** Names all that a planner and an auditor go by. While it stays the same, so does their answer. */
export function planFacts({ goal, todos, progress }: GoalState): string {
  const live = [...todos.values()].sort(byAge).map(({ id, title, body }) => [id, title, body]);
  const said = [goal.objective, goal.acceptance, goal.requests?.length, goal.notes?.length];
  return derivedId('f', JSON.stringify([said, live, progress.recent, progress.tip]));
}

/** `gate` itself does not count. */
const wasAnswered = (g: GoalState, key: string, gate?: Gate) =>
  gatesAbout(g, { kind: 'empty_replan', key }).some((each) => each !== gate && each.answer);

/** Whether approving with no note has been tried on these very facts, and has led back here. */
export const needsAdvice = (g: GoalState, gate: Gate) =>
  gate.origin?.kind === 'empty_replan' &&
  !gate.origin.requests &&
  gate.origin.key === planFacts(g) &&
  wasAnswered(g, gate.origin.key, gate);

function withoutNote(g: GoalState): string {
  if (g.todos.size > 0) return 'go on with the plan as it is';
  return g.progress.done + g.progress.dropped > 0 ? 'have the work audited again' : 'let the planner try once more';
}

const question = (reason: string, plannerSaid: string, plainApproval: string) =>
  [
    `A replan changed nothing. It was called because ${reason}${/[.?!…]$/.test(reason) ? '' : '.'}`,
    `The planner said: ${clip(plannerSaid, 1000)}`,
    `Approve with a note that says what to do, to have it planned again. ${plainApproval} Reject to pause the Goal.`,
  ].join('\n');

/** The Gate names each request that an approval leaves undone. */
export function askAboutPassedOver(tx: Draft, g: GoalState, requests: SteeringRequest[], plannerSaid: string) {
  const reason = requests.map(({ by, text }) => `${oneLine(by, 40)} asked: ${oneLine(text, 500)}`).join('\nand ');
  ask(tx, g, {
    question: question(reason, plannerSaid, 'Approve with no note to leave the plan as it is.'),
    origin: { kind: 'empty_replan', key: planFacts(g), requests: requests.map(({ id }) => id) },
  });
}

export function askAboutEmptyReplan(tx: Draft, g: GoalState, reason: string, plannerSaid: string) {
  const key = planFacts(g);
  const plainApproval = wasAnswered(g, key)
    ? 'Nothing has changed since this was last asked, so an approval needs that note.'
    : `Approve with no note to ${withoutNote(g)}.`;
  ask(tx, g, { question: question(reason, plannerSaid, plainApproval), origin: { kind: 'empty_replan', key } });
}
