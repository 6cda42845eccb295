/** The ways in which a person changes the course of a Goal. */

import { decide } from '../../core/decision.ts';
import type { Draft } from '../../core/draft.ts';
import { invalid } from '../../core/errors.ts';
import { answerGate } from '../../core/gate/answer.ts';
import { openQuestion } from '../../core/gate/ask.ts';
import { healthyGoal } from '../../core/goal/select.ts';
import type { GoalState, SteeringRequest } from '../../core/model.ts';
import { revertTodo as revert } from '../../core/steering/revert.ts';
import { steer } from '../../core/steering/steer.ts';
import { findTodo } from '../../core/todo/find.ts';
import type { Session } from '../session/session.ts';

/** Who acts next, so that the person learns at once of a pause or a question that holds their request up. */
function whatFollows(tx: Draft, g: GoalState) {
  const { reason, next_actor } = decide(tx, g, undefined);
  return { next: { reason, next_actor } };
}

/** Records a request, which the next plan turn carries out. It is a person's act. */
export const steerGoal = (session: Session, input: { text: string }) =>
  session.write(
    'steer',
    input,
    (tx) => {
      const g = session.goal(tx);
      return { goal_id: g.goal.id, request: steer(tx, g, { text: input.text ?? '' }).id };
    },
    (tx, { goal_id, request }) => {
      const g = healthyGoal(tx.state, goal_id);
      const stored = g.goal.requests?.find(({ id }) => id === request) as SteeringRequest;
      return { goal_id, request: stored, ...whatFollows(tx, g) };
    },
  );

/** Has a runner take a Todo and its dependents out of the Goal's branch. `reverting` lists them. It is a person's act. */
export const revertTodo = (session: Session, input: { id: string; reason?: string }) =>
  session.change(
    'todo revert',
    input,
    (tx, g) => ({ reverting: revert(tx, g, findTodo(tx, g, input.id), { reason: input.reason }) }),
    (tx, g, result) => ({ ...result, into: g.goal.into, ...whatFollows(tx, g) }),
  );

/** Lets a plan start that waits for approval. With `gate`, only if that is still the question, and so the plan as it was read. */
export const approvePlan = (session: Session, input: { gate?: string; note?: string } = {}) =>
  session.change('gate answer', input, (tx, g) => {
    const gate = openQuestion(g, 'plan');
    if (!gate || (input.gate ?? gate.id) !== gate.id) {
      const message = gate ? 'The plan has changed since you read it.' : 'No plan waits for approval.';
      throw invalid('unknown_gate', message, `loopx gate list --goal-id ${g.goal.id}`);
    }
    answerGate(tx, g, gate, { choice: 'approve', note: input.note, via: 'cli' });
    return { gate: gate.id };
  });
