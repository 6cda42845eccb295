/** `todo revert`: a person names the work, and a runner takes its commits out of the Goal's branch. */

import { deliveryOf } from '../delivery.ts';
import type { Draft } from '../draft.ts';
import { refused } from '../errors.ts';
import { askAboutDropped } from '../gate/ask.ts';
import { outdateHandover } from '../landing/handover.ts';
import { type GoalState, type Todo, unique } from '../model.ts';
import { clip, listed, oneLine, quotedIds } from '../text.ts';
import { createTodo } from '../todo/edit.ts';
import { builtOn, findTodo, idTaken, updateTodo } from '../todo/find.ts';
import { noteDrop } from '../todo/note.ts';
import { dropTodos, retire } from '../todo/retire.ts';
import { answerRequests, noteConsequence, requirePersonOrRequest } from './requests.ts';
import { addRequest, type RequestInput } from './steer.ts';

/** The Todos that are on their way out, by a runner or by an agent. */
const beingReverted = (g: GoalState) => [
  ...(g.progress.reverting ?? []),
  ...[...g.todos.values()].flatMap(({ reverts = [] }) => reverts),
];

/** Work that is reopened on its way out would be done anew under a request to take it out. */
export function requireNotReverting(g: GoalState, { id }: Todo) {
  if (!beingReverted(g).includes(id)) return;
  const message = `Todo "${id}" is being reverted. It can be reopened once a run has taken it out.`;
  throw refused('todo_finished', message, `loopx run --goal-id ${g.goal.id}`);
}

function requireRevertible(g: GoalState, todo: Todo) {
  const { id } = todo;
  if (deliveryOf(g.goal) !== 'landing') {
    const message = `The work of Goal "${g.goal.id}" lands on no branch of loopx's, so there is none to take "${id}" out of. Ask for that instead.`;
    throw refused('revert_failed', message, `loopx steer "Take out what Todo ${id} did" --goal-id ${g.goal.id}`);
  }
  if (todo.merges_base || todo.reverts) {
    const what = todo.reverts ? 'takes other work out' : `merges ${g.goal.base} in`;
    throw refused('revert_failed', `Todo "${id}" only ${what}, and cannot be reverted.`, `loopx todo show ${id}`);
  }
  if (todo.successor) {
    const message = `Todo "${id}" was replaced by "${todo.successor}", which has its work.`;
    throw refused('todo_finished', message, `loopx todo revert ${todo.successor}`);
  }
  if (!g.todos.has(id) && todo.reverted && todo.status !== 'done')
    throw refused('todo_finished', `Todo "${id}" has been reverted already.`, `loopx todo reopen ${id}`);
}

/** Has a Todo and these dependents taken out. Open ones are dropped now, and finished ones when their code is gone. */
export function startRevert(tx: Draft, g: GoalState, todo: Todo, dependents: Todo[] = []): Todo[] {
  requirePersonOrRequest(tx, g, `revert Todo "${todo.id}"`);
  requireRevertible(g, todo);
  const underWay = beingReverted(g);
  const todos = [todo, ...dependents].filter(({ id }) => !underWay.includes(id));
  if (todos.length === 0) return [];
  const ids = todos.map(({ id }) => id);
  tx.emit(g, 'revert_asked', { todo: todo.id });
  g.progress.reverting = unique([
    ...(g.progress.reverting ?? []),
    ...ids,
    ...todos.flatMap(({ landed_as = [] }) => landed_as),
  ]);
  noteConsequence(tx, g, 'dropped', ids);
  const live = todos.filter(({ id }) => g.todos.has(id));
  dropTodos(tx, g, live, `"${todo.id}" is reverted`);
  outdateHandover(g);
  return todos;
}

/** The Todos that a person's revert takes out along with this one. */
export const dependentsOf = (todo: Todo, all: Todo[]) =>
  builtOn([todo], all).filter(({ status }) => status !== 'dropped');

/**
 * A person's own revert is a request too. Otherwise the audit would miss the work, and have it done again. A planner
 * reads it only where an acceptance item may ask for that work. Returns the ids of all that goes.
 */
export function revertTodo(
  tx: Draft,
  g: GoalState,
  todo: Todo,
  { reason, ...from }: Pick<RequestInput, 'quoted' | 'url'> & { reason?: string } = {},
): string[] {
  const todos = startRevert(tx, g, todo, dependentsOf(todo, tx.allTodos(g)));
  if (todos.length === 0) return [todo.id];
  const names = todos.map(({ id, title }) => `"${id}" (${oneLine(title, 100)})`);
  const text = `Take out ${listed(names, 10)}: that work is no longer wanted.${reason?.trim() ? ` ${clip(reason.trim(), 1500)}` : ''}`;
  const dropped = todos.map(({ id }) => id);
  const request = addRequest(tx, g, { ...from, text, dropped, quoted: from.quoted || todo.quoted });
  if (g.goal.acceptance.length === 0) answerRequests(tx, g, [request], '');
  return dropped;
}

function stopReverting({ progress }: GoalState, ids: string[]) {
  const left = progress.reverting?.filter((id) => !ids.includes(id)) ?? [];
  progress.reverting = left.length ? left : undefined;
}

/** Records that `into`, as of a commit, no longer holds the work of these Todos. */
export function recordReverted(tx: Draft, g: GoalState, ids: string[], commit: string) {
  stopReverting(g, ids);
  for (const todo of ids.map((id) => findTodo(tx, g, id))) {
    tx.emit(g, 'todo_reverted', { todo: todo.id, branch: g.goal.into ?? '' });
    Object.assign(todo, { reverted: commit, landed_as: undefined });
    updateTodo(tx, g, todo);
    if (todo.status !== 'done') continue;
    g.progress.done -= 1;
    g.progress.recent = g.progress.recent.filter(({ id }) => id !== todo.id);
    noteDrop(tx, g, todo, `reverted at ${commit.slice(0, 10)}`);
    retire(tx, g, todo, 'dropped');
    askAboutDropped(tx, g, todo);
  }
  outdateHandover(g);
}

/** Has an agent take the work out, where git alone cannot. Until that lands, the work stays on the branch, and done. */
export function leaveRevertToAgent(tx: Draft, g: GoalState, ids: string[], how: { commits: string[]; why: string }) {
  stopReverting(g, ids);
  let count = 1;
  while (idTaken(tx, g, `revert-${count}`)) count++;
  const todo = createTodo(tx, g, { id: `revert-${count}`, title: `Take out the work of ${quotedIds(ids)}` });
  const commits = how.commits.map((commit) => commit.slice(0, 12)).join(' ');
  const body = `This work leaves the Goal. Remove what these commits added, their tests included: git show ${commits}\nAll other work stays: adapt it where it uses what goes.\nA plain revert did not do, because ${how.why.replaceAll('\n', '\n> ')}`;
  Object.assign(todo, { priority: 0, labels: ['repair'], reverts: ids, prove: false, body: clip(body, 8000) });
  tx.emit(g, 'todo_added', { todo: todo.id, text: todo.title });
  return todo;
}
