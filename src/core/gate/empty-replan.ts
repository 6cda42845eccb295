/** The question after a plan turn that was needed and changed nothing. */

import type { Draft } from '../draft.ts';
import { derivedId } from '../ids.ts';
import { byAge, type Gate, type GoalState } from '../model.ts';
import { openRequests } from '../steering/requests.ts';
import { clip } from '../text.ts';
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
  gate.origin?.kind === 'empty_replan' && gate.origin.key === planFacts(g) && wasAnswered(g, gate.origin.key, gate);

function withoutNote(g: GoalState): string {
  if (openRequests(g).length) return 'leave the plan as it is';
  if (g.todos.size > 0) return 'go on with the plan as it is';
  return g.progress.done + g.progress.dropped > 0 ? 'have the work audited again' : 'let the planner try once more';
}

export function askAboutEmptyReplan(tx: Draft, g: GoalState, reason: string, plannerSaid: string) {
  const key = planFacts(g);
  const plainApproval = wasAnswered(g, key)
    ? 'Nothing has changed since this was last asked, so an approval needs that note.'
    : `Approve with no note to ${withoutNote(g)}.`;
  const lines = [
    `A replan changed nothing. It was called because ${reason}`,
    `The planner said: ${clip(plannerSaid, 1000)}`,
    `Approve with a note that says what to do, to have it planned again. ${plainApproval} Reject to pause the Goal.`,
  ];
  ask(tx, g, { question: lines.join('\n'), origin: { kind: 'empty_replan', key } });
}
