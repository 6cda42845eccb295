/** What follows from the plan or the question that an agent left in its result file. */

import { deliveryOf } from '../delivery.ts';
import type { Draft } from '../draft.ts';
import { openGate } from '../gate/open.ts';
import { applyPlan } from '../goal/apply.ts';
import { addGoalNote } from '../goal/notes.ts';
import type { GoalState, Plan, Todo, TurnResult } from '../model.ts';
import { given } from '../model.ts';
import { LONGEST_LESSON } from '../steering/lessons.ts';
import { answerRequests, requestsOfTurn } from '../steering/requests.ts';
import { startRevert } from '../steering/revert.ts';
import { oneLine } from '../text.ts';
import { findTodo, liveTodo, updateTodo } from '../todo/find.ts';
import { dropTodos, supersedeTodo } from '../todo/retire.ts';
import type { OwnTurn } from './finish.ts';

/** The plan in a result, not yet validated as one. */
export function planIn({ plan, goal, todos, gates }: TurnResult): object | undefined {
  const parts = given({ goal, todos, gates });
  return Array.isArray(plan) ? { todos: plan } : (plan ?? (Object.keys(parts).length ? parts : undefined));
}

export interface ResultRequests
  extends Pick<TurnResult, 'question' | 'options' | 'supersede' | 'drop' | 'reply' | 'lessons'> {
  plan?: Plan;
}

/** Has the Todos that stay depend on what these depended on, and no longer on these. */
function bypass(tx: Draft, g: GoalState, leaving: Todo[]) {
  const needs = new Map(leaving.map(({ id, depends_on }) => [id, depends_on]));
  for (const todo of needs.size ? tx.allTodos(g) : []) {
    if (needs.has(todo.id) || !todo.depends_on.some((id) => needs.has(id))) continue;
    const reached = new Set(todo.depends_on);
    for (const id of reached) for (const next of needs.get(id) ?? []) reached.add(next);
    todo.depends_on = [...reached].filter((id) => !needs.has(id));
    updateTodo(tx, g, todo);
  }
}

/**
 * Open Todos are dropped, and work that has landed is reverted. Only those that are named go: the planner was shown
 * what builds on them, so that work goes on and nobody is asked about it.
 */
function dropOrRevert(tx: Draft, g: GoalState, ids: string[]) {
  const todos = ids.map((id) => findTodo(tx, g, id)).filter(({ status }) => status !== 'dropped');
  const lands = deliveryOf(g.goal) === 'landing';
  const open = todos.filter(({ id }) => g.todos.has(id) || !lands);
  const landed = todos.filter(({ status }) => status === 'done');
  bypass(tx, g, [...open, ...landed]);
  dropTodos(
    tx,
    g,
    open.map(({ id }) => liveTodo(tx, g, id)),
    'the planner took it out for a request',
  );
  for (const todo of landed) startRevert(tx, g, todo);
}

/** Does what the agent could have done with `goal apply`, `todo supersede` and `gate open`. A question blocks the work of its turn. */
export function applyRequests(tx: Draft, g: GoalState, { todo, turn }: OwnTurn, requests: ResultRequests) {
  const { plan, supersede = [], drop = [], lessons = [], reply, question, options } = requests;
  if (plan) applyPlan(tx, g, plan);
  for (const { id, by } of supersede) supersedeTodo(tx, g, liveTodo(tx, g, id), liveTodo(tx, g, by));
  dropOrRevert(tx, g, drop);
  for (const lesson of lessons.filter((text) => text.trim()))
    addGoalNote(tx, g, oneLine(lesson, LONGEST_LESSON), { standing: true });
  if (reply?.trim() && !question?.trim()) answerRequests(tx, g, requestsOfTurn(g, turn), reply);
  if (question?.trim())
    openGate(tx, g, { question, options, ...(todo ? { blocks: [todo.id] } : { blocks_goal: true }) });
}
