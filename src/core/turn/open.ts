import type { Actor, Draft } from '../draft.ts';
import type { Agent, GoalState, Todo, Turn } from '../model.ts';
import { reached } from '../time.ts';

/** A turn is open until its lease ends or it is fenced: barred from writing back, since its work has moved on. */
export const openTurn = ({ turn }: Agent, now: string): Turn | undefined =>
  turn && turn.state !== 'fenced' && turn.state !== 'lapsed' && !reached(turn.expires_at, now) ? turn : undefined;

/** The first reason stays. */
export function fence(turn: Turn, why: string) {
  turn.state = 'fenced';
  turn.fenced_because ??= why;
}

/** Stops every turn on a Todo from writing back, except that of the agent who is acting. */
export function fenceTurns(g: GoalState, todo: Todo, why: string, except?: Actor) {
  for (const { id, turn } of g.agents.values()) {
    if (turn?.todo === todo.id && turn.state !== 'completed' && !(except?.kind === 'agent' && except.id === id))
      fence(turn, why);
  }
}

/** Marks the turns of other agents on a Todo whose words have changed. Their work is kept, and completes nothing. */
export function outdateTurns({ actor }: Draft, g: GoalState, todo: Todo) {
  for (const { id, turn } of g.agents.values())
    if (turn?.todo === todo.id && turn.state !== 'completed' && !(actor.kind === 'agent' && actor.id === id))
      turn.outdated = true;
}

/** Credits the acting agent's turn with a changed plan, and gives that turn. */
export function notePlanChange(tx: Draft, g: GoalState) {
  const turn = tx.actor.kind === 'agent' ? g.agents.get(tx.actor.id)?.turn : undefined;
  if (turn) turn.changed_plan = true;
  return turn;
}

export const strike = (todo: Todo) => {
  todo.strikes = (todo.strikes ?? 0) + 1;
};

/** A turn that went silent counts against its Todo, so that work which kills its agents ends in a question. */
export function countLapsedTurns(tx: Draft, g: GoalState) {
  for (const { id, turn } of g.agents.values()) {
    const todo = g.todos.get(turn?.todo ?? '');
    if (turn?.state !== 'open' || todo?.claim?.agent_id !== id || !reached(turn.expires_at, tx.now)) continue;
    turn.state = 'lapsed';
    strike(todo);
    tx.emit(g, 'turn_lapsed', { agent: id, todo: todo.id });
  }
}
