import { isCondition, judge } from './condition/condition.ts';
import type { Draft } from './draft.ts';
import { ask, openQuestion } from './gate/ask.ts';
import { openGates } from './gate/blocking.ts';
import { rejectedInWords } from './gate/rejection.ts';
import { type Gate, type GoalState, type Turn, unique } from './model.ts';
import { clip, oneLine } from './text.ts';
import { reached } from './time.ts';

const IDLE_LIMIT = 3;

export function requestReplan(tx: Draft, g: GoalState, reason: string) {
  const old = g.progress.replan;
  if (old?.reason?.includes(reason)) return;
  const all = clip(old?.reason ? `${reason}; ${old.reason}` : reason, 1000);
  g.progress.replan = { rejected: old?.rejected, reason: all, since: old?.since ?? tx.now };
}

export function replanAfterRejection(tx: Draft, g: GoalState, gate: Gate) {
  const old = g.progress.replan;
  const rejected = unique([gate.id, ...(old?.rejected ?? [])]);
  g.progress.replan = { rejected, reason: old?.reason, since: old?.since ?? tx.now };
}

/** Takes back the replan that a rejection called for, unless it has another cause too. */
export function takeBackReplan(g: GoalState, gate: Gate) {
  const { replan } = g.progress;
  if (!replan) return;
  const rejected = replan.rejected?.filter((id) => id !== gate.id) ?? [];
  replan.rejected = rejected.length ? rejected : undefined;
  if (!replan.rejected && !replan.reason) g.progress.replan = undefined;
}

/** A turn that is planning has read an answer that no longer stands, so its end does not settle the replan. */
export function outdatePlanning(g: GoalState) {
  for (const { turn } of g.agents.values()) if (turn?.kind === 'replan') turn.reason = undefined;
}

/** Every cause of the replan that has been called for, in words. */
export function requestedReplan({ progress: { replan }, gates }: GoalState): string | undefined {
  if (!replan) return undefined;
  const rejections = (replan.rejected ?? []).map(
    (id) => `${rejectedInWords({ id })}: ${oneLine(gates.get(id)?.question ?? '', 120)}`,
  );
  return [
    ...(rejections.length ? [clip(rejections.join('; '), 1000)] : []),
    ...(replan.reason ? [replan.reason] : []),
  ].join('; ');
}

export const hasNoTodoYet = ({ todos, progress }: GoalState) =>
  todos.size + progress.done + progress.superseded + progress.dropped === 0;

/** A question about money is asked because work remains, so it must not make that work seem to be gone. */
const delaysFirstPlan = ({ kind, origin }: Gate) =>
  kind === 'user_gate' && origin?.kind !== 'budget' && origin?.kind !== 'unmetered';

/** Why the plan needs an agent's attention, unless a person is being asked about it. */
export function replanReason(g: GoalState): string | undefined {
  if (openQuestion(g, 'empty_replan', 'audit')) return undefined;
  if (g.progress.replan) return requestedReplan(g);
  return hasNoTodoYet(g) && !openGates(g).some(delaysFirstPlan) ? 'the Goal has no Todo yet' : undefined;
}

export function countTurn(tx: Draft, g: GoalState, progress: boolean) {
  g.progress.idle_turns = progress ? 0 : g.progress.idle_turns + 1;
  if (g.progress.idle_turns >= IDLE_LIMIT) requestReplan(tx, g, `${IDLE_LIMIT} turns in a row made no progress`);
}

export function endReplan(tx: Draft, g: GoalState, turn: Turn, summary: string) {
  const reason = replanReason(g);
  g.progress.idle_turns = 0;
  // A trigger that fired during the turn has not been looked at.
  if (g.progress.replan && requestedReplan(g) !== turn.reason) return;
  const wasOnlyCutShort = g.progress.replan?.only_cut_short;
  g.progress.replan = undefined;
  // A plan that was cut short may have been whole already, so nothing need change.
  if (turn.changed_plan || !reason || wasOnlyCutShort) return;
  const question = `A replan changed nothing. It was called because ${reason}. The agent said: ${clip(summary, 1000)}\nApprove with a note that says what to do.`;
  ask(tx, g, { question, origin: { kind: 'empty_replan', key: 'replan' } });
}

/** A planner that was stopped midway may have added only some of its Todos, and they must not pass for the whole plan. */
export function resumeCutPlan(tx: Draft, g: GoalState, { kind, changed_plan }: Turn) {
  if (kind !== 'replan' || !changed_plan) return;
  const reason = 'the last turn that planned was cut short';
  if (g.progress.replan) requestReplan(tx, g, reason);
  else g.progress.replan = { reason, since: tx.now, only_cut_short: true };
}

/** A runner whose machine is lost ends no turn, so only the end of its lease shows that its plan was cut short. */
export function resumeLapsedPlans(tx: Draft, g: GoalState) {
  for (const { id, turn } of g.agents.values()) {
    if (turn?.kind !== 'replan' || !turn.runner || !turn.changed_plan) continue;
    if (turn.state !== 'open' || !reached(turn.expires_at, tx.now)) continue;
    turn.state = 'lapsed';
    resumeCutPlan(tx, g, turn);
    tx.emit(g, 'turn_lapsed', { agent: id });
  }
}

export function fireVisionTriggers(tx: Draft, g: GoalState) {
  for (const { id, vision } of g.agents.values()) {
    const trigger = vision?.replan_when;
    if (!trigger || vision.fired || !isCondition(trigger) || judge(tx, g, trigger) !== 'met') continue;
    vision.fired = true;
    requestReplan(tx, g, `the trigger ${trigger} in the Vision of "${id}" fired`);
    tx.emit(g, 'replan_triggered', { condition: trigger });
  }
}
