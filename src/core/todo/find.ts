import type { Draft } from '../draft.ts';
import { invalid, refused } from '../errors.ts';
import { chosenId, typedId } from '../ids.ts';
import type { GoalState, Todo } from '../model.ts';
import { clip } from '../text.ts';

/** A live or finished Todo. */
export function findTodo(tx: Draft, g: GoalState, typed: string): Todo {
  const id = typedId(typed);
  const todo = g.todos.get(id) ?? tx.finished(g, id);
  if (todo) return todo;
  throw invalid(
    'unknown_todo',
    `Goal "${g.goal.id}" has no Todo "${clip(typed, 80)}".`,
    `loopx todo list --all --goal-id ${g.goal.id}`,
  );
}

export function liveTodo(tx: Draft, g: GoalState, typed: string): Todo {
  const todo = findTodo(tx, g, typed);
  if (g.todos.has(todo.id)) return todo;
  const next = todo.successor ? `loopx todo show ${todo.successor}` : `loopx todo reopen ${todo.id}`;
  throw refused('todo_finished', `Todo "${todo.id}" is ${todo.status} already.`, next);
}

/** The Todo that stands for this one now: itself, or the last of its successors. */
export function currentTodo(tx: Draft, g: GoalState, todo: Todo): Todo {
  let current = todo;
  for (const seen = new Set<string>(); current.successor && !seen.has(current.id); ) {
    seen.add(current.id);
    current = findTodo(tx, g, current.successor);
  }
  return current;
}

/** The Todos that depend on these, directly or through others. */
export function builtOn(todos: Todo[], all: Todo[]): Todo[] {
  const found = new Set(todos);
  for (const { id } of found)
    for (const other of all)
      if (other.depends_on.includes(id) || other.resumed_on === `todo_done:${id}`) found.add(other);
  return [...found].slice(todos.length);
}

/** Keeps a change to a Todo that may be finished. Changes to live Todos need no such call. */
export function updateTodo(tx: Draft, g: GoalState, todo: Todo) {
  if (!g.todos.has(todo.id)) tx.setFinished(g, todo.id, todo);
}

/** Todos and Gates share one set of ids. */
export const idTaken = (tx: Draft, g: GoalState, id: string) =>
  g.todos.has(id) || g.gates.has(id) || !!tx.finished(g, id);

/** The id for a new Todo or Gate: the one that was chosen, if it is free, or else a random one. */
export function newRecordId(tx: Draft, g: GoalState, kind: 'todo' | 'gate', chosen: string | undefined): string {
  if (chosen === undefined) return tx.newId(kind.charAt(0), (each) => idTaken(tx, g, each));
  const id = chosenId(chosen);
  if (!idTaken(tx, g, id)) return id;
  throw refused(
    'id_taken',
    `Goal "${g.goal.id}" has a Todo or Gate "${id}" already. Choose another id, or leave it out.`,
    kind === 'todo' ? 'loopx todo list --all' : 'loopx gate list',
  );
}
