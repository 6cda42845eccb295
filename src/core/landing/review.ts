/** `--review`: what a reviewing agent's verdict means for a Todo. It is a model's opinion, so a person has the last word. */

import { actingAgent } from '../agent.ts';
import type { Draft } from '../draft.ts';
import { refused } from '../errors.ts';
import { ask, gatesAbout } from '../gate/ask.ts';
import type { GoalState, Todo, TodoReview } from '../model.ts';
import { clip, oneLine } from '../text.ts';

const MOST_ROUNDS = 2;
const ACCEPT = 'accept';

const originOf = (todo: Todo) => ({ kind: 'review', key: `${todo.id} ${todo.review?.at}` }) as const;

/** Whether a person has accepted the work over the reviewer's last objection. */
export const isAcceptedOverReview = (g: GoalState, todo: Todo) =>
  gatesAbout(g, originOf(todo)).at(-1)?.answer?.choice === ACCEPT;

/** `isAsReviewed` says that no agent has touched the work since the last verdict. */
export function needsReview(g: GoalState, todo: Todo, isAsReviewed: boolean): boolean {
  if (!g.goal.review || todo.merges_base) return false;
  return !(isAsReviewed && (todo.review?.verdict === 'approve' || isAcceptedOverReview(g, todo)));
}

/** Only a job of `loopx run` starts a reviewer, so no other agent may complete work that needs one. */
export function requireReviewable(tx: Draft, g: GoalState, todo: Todo) {
  const turn = actingAgent(tx, g)?.turn;
  if (!g.goal.review || tx.actor.confirmed || (turn?.process && turn.todo === todo.id)) return;
  throw refused(
    'review_missing',
    `Goal "${g.goal.id}" has each Todo reviewed, and only "loopx run" starts a reviewer. Push the work, and leave Todo "${todo.id}" to it.`,
    ...(turn ? ['loopx turn finish --summary "SUMMARY" --wip', `loopx todo release ${todo.id}`] : []),
    `loopx run --goal-id ${g.goal.id}`,
    `loopx todo done ${todo.id} --summary "SUMMARY" --as-person`,
  );
}

/** Stores a verdict. Every second objection in a row goes to a person. */
export function recordReview(tx: Draft, g: GoalState, todo: Todo, review: Omit<TodoReview, 'at' | 'round'>) {
  const round = (todo.review?.verdict === 'request_changes' ? todo.review.round : 0) + 1;
  todo.review = { ...review, at: tx.now, round };
  if (review.verdict === 'approve' || round % MOST_ROUNDS !== 0) return;
  const question = `A reviewing agent has asked ${round} times for changes to Todo "${todo.id}" (${oneLine(todo.title, 100)}), whose checks pass. This is its opinion:\n${clip(review.findings ?? 'It gave no reason.', 4000)}\nAnswer "${ACCEPT}" to land the work on ${todo.code?.branch} as it is, or "revise" to send it back, with advice as a note. Reject to have it replanned.`;
  ask(tx, g, { question, options: [ACCEPT, 'revise'], blocks: [todo.id], origin: originOf(todo) });
}
