import { isCondition, judge } from '../condition/condition.ts';
import type { Draft } from '../draft.ts';
import { ask } from '../gate/ask.ts';
import { openGates } from '../gate/blocking.ts';
import { withdrawGate } from '../gate/open.ts';
import type { Gate, Goal, GoalState } from '../model.ts';
import { byAgent, requirePerson } from '../people.ts';

const STATUS_EVENTS = { active: 'goal_resumed', paused: 'goal_paused', closed: 'goal_closed' } as const;

export function setStatus(tx: Draft, g: GoalState, status: Goal['status'], reason?: string) {
  const { kind, id } = tx.actor;
  Object.assign(g.goal, { status, reason, status_by: status === 'active' ? undefined : { kind, id } });
  g.progress.paused_by_gate = undefined;
  tx.emit(g, STATUS_EVENTS[status], { reason });
}

/** `gate` is the Gate whose rejection is the cause. */
export function pauseGoal(tx: Draft, g: GoalState, reason?: string, gate?: Gate) {
  const overrulesAgent = g.goal.status_by?.kind === 'agent' && !byAgent(tx.actor);
  if (g.goal.status !== 'active' && !overrulesAgent) return;
  setStatus(tx, g, 'paused', reason);
  g.progress.paused_by_gate = gate?.id;
}

/** An agent may resume only a Goal that an agent paused. */
export function resumeGoal(tx: Draft, g: GoalState) {
  if (g.goal.status !== 'paused') return;
  const asked = openGates(g).filter((gate) => gate.origin?.kind === 'stop');
  if (asked.length || (byAgent(tx.actor) && g.goal.status_by?.kind !== 'agent'))
    requirePerson(tx, 'resume a Goal that a person or its stop condition paused');
  setStatus(tx, g, 'active');
  for (const gate of asked) withdrawGate(tx, g, gate);
}

export function stopIfConditionMet(tx: Draft, g: GoalState) {
  const stop = g.goal.stop_condition;
  if (
    g.goal.status !== 'active' ||
    !stop ||
    stop === g.progress.stop_met ||
    !isCondition(stop) ||
    judge(tx, g, stop) !== 'met'
  )
    return;
  g.progress.stop_met = stop;
  setStatus(tx, g, 'paused', `the stop condition ${stop} is met`);
  g.goal.status_by = undefined;
  const question = `The stop condition ${stop} is met, so the Goal is paused. Approve to go on, or reject to keep it paused.`;
  ask(tx, g, { question, origin: { kind: 'stop', key: stop } });
}
