import { checkedCondition, judge } from '../condition/condition.ts';
import type { Draft } from '../draft.ts';
import { refused } from '../errors.ts';
import type { GoalState, Todo } from '../model.ts';
import { notePlanChange } from '../turn/open.ts';
import { requireNoOtherHolder } from './claim.ts';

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
