import { checkedCondition, judge, todoNamedBy } from '../condition/condition.ts';
import type { Draft } from '../draft.ts';
import { refused } from '../errors.ts';
import { blockingGates } from '../gate/blocking.ts';
import type { Gate, GoalState, Todo } from '../model.ts';
import { requirePerson } from '../people.ts';
import { notePlanChange } from '../turn/open.ts';
import { requireNoOtherHolder } from './claim.ts';

/** The open Gates that must be answered before a Condition can be met, through the Todos that it waits for. */
export function gatesBehind(g: GoalState, condition: string | undefined): Gate[] {
  const blocking = blockingGates(g);
  const gates: Gate[] = [];
  const reached = new Set([todoNamedBy(condition)]);
  for (const id of reached) {
    const todo = g.todos.get(id ?? '');
    if (!todo) continue;
    gates.push(...blocking.of(todo).filter(({ status }) => status === 'open'));
    for (const next of [...todo.depends_on, todoNamedBy(todo.defer_until)]) reached.add(next);
  }
  return gates;
}

/** A deferral that waits behind a Gate waits for a person, so only a person may lift it or put another in its place. */
export function requireStillGated(tx: Draft, g: GoalState, todo: Todo, condition?: string) {
  if (!todo.defer_until) return;
  const still = gatesBehind(g, condition);
  const escaped = gatesBehind(g, todo.defer_until).find((gate) => !still.includes(gate));
  if (escaped) requirePerson(tx, `let "${todo.id}" start before Gate "${escaped.id}" is answered`);
}

/**
 * Sets the Condition for starting; empty text lifts it.
 * With `once`, a deferral that was met stays met, so that applying a plan again does not park running work.
 */
export function deferTodo(tx: Draft, g: GoalState, todo: Todo, typed: string, { once = false } = {}) {
  const condition = typed.trim() ? checkedCondition(tx, g, typed) : undefined;
  if (condition === todo.defer_until || (once && condition && condition === todo.resumed_on)) return;
  requireNoOtherHolder(tx, todo);
  if (todo.status === 'in_review')
    throw refused('todo_in_review', `Todo "${todo.id}" is in review.`, `loopx todo reopen ${todo.id}`);
  requireStillGated(tx, g, todo, condition);
  todo.status = condition ? 'deferred' : 'open';
  todo.defer_until = condition;
  todo.waiting_since = tx.now;
  if (!condition || judge(tx, g, condition) !== 'met') notePlanChange(tx, g);
}

export function resumeDeferred(tx: Draft, g: GoalState) {
  for (const todo of g.todos.values()) {
    if (todo.status !== 'deferred' || !todo.defer_until || judge(tx, g, todo.defer_until) !== 'met') continue;
    tx.emit(g, 'todo_resumed', { todo: todo.id, condition: todo.defer_until });
    Object.assign(todo, {
      status: 'open',
      resumed_on: todo.defer_until,
      defer_until: undefined,
      waiting_since: tx.now,
    });
  }
}
