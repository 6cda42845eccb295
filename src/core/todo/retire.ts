import { declareEffect, effectsOf, pendingEffects } from '../condition/effects.ts';
import type { Draft } from '../draft.ts';
import { invalid, refused } from '../errors.ts';
import { askAboutDropped } from '../gate/ask.ts';
import { redirects } from '../gate/rejection.ts';
import { outdateHandover } from '../landing/handover.ts';
import { type GoalState, type RecentTodo, type Todo, unique } from '../model.ts';
import { requirePerson } from '../people.ts';
import { todoLabel } from '../proof/label.ts';
import { forgetProof } from '../proof/proof.ts';
import { pullOf, watchPulls } from '../pull/standing.ts';
import { noteConsequence, noteWantedAgain, requireMayChange, requirePersonOrRequest } from '../steering/requests.ts';
import { oneLine } from '../text.ts';
import { fenceTurns, notePlanChange } from '../turn/open.ts';
import { requireNoOtherHolder } from './claim.ts';
import { deferTodo, gatesBehind, requireStillGated } from './defer.ts';
import { EDITABLE_FIELDS, looseningsOf } from './fields.ts';
import { addNote, BEFORE_REOPENING, noteDrop, noteSummary } from './note.ts';

const RECENT = 8;

/** The old versions of the files whose change a person has approved. They are needed if that answer is corrected. */
function filesAskedAbout({ changed_files, check_changes = [] }: Todo) {
  const asked = new Set(check_changes.flatMap(({ gate, paths }) => (gate ? paths : [])));
  const files = changed_files?.filter(({ path }) => asked.has(path));
  return files?.length ? files : undefined;
}

/** Moves a Todo from the live state into history. */
export function retire(tx: Draft, g: GoalState, todo: Todo, status: RecentTodo['status']) {
  if (todo.pr) watchPulls(tx, g);
  Object.assign(todo, {
    status,
    claim: undefined,
    defer_until: undefined,
    waiting_since: undefined,
    changed_files: status === 'done' ? filesAskedAbout(todo) : undefined,
    finished_at: tx.now,
  });
  const owed = pendingEffects(g, todo).map(({ condition }) => condition);
  if (owed.length) todo.owed_effects = owed;
  g.todos.delete(todo.id);
  tx.setFinished(g, todo.id, todo);
  for (const effect of effectsOf(g, todo)) g.effects.delete(effect.id);
  fenceTurns(g, todo, `"${todo.id}" is ${status}`, tx.actor);
  const { id, self_reported, branch } = todo;
  const proof = todoLabel(todo);
  g.progress[status] += 1;
  g.progress.recent = [
    ...g.progress.recent,
    { id, title: oneLine(todo.title, 100), status, at: tx.now, self_reported, proof, branch },
  ].slice(-RECENT);
}

/** Nothing of a dropped Todo may be merged, so what it landed before it was reopened is reverted. */
function revertEarlierWork(tx: Draft, g: GoalState, { id, landed_as }: Todo) {
  if (!landed_as || g.progress.reverting?.includes(id)) return;
  g.progress.reverting = unique([...(g.progress.reverting ?? []), id, ...landed_as]);
  tx.emit(g, 'revert_asked', { todo: id });
  tx.warnings.push(`Earlier work on "${id}" has landed. A run takes that out of ${g.goal.into}.`);
  outdateHandover(g);
}

function giveUp(tx: Draft, g: GoalState, todo: Todo, reason?: string) {
  requirePersonOrRequest(tx, g, `drop Todo "${todo.id}"`);
  noteConsequence(tx, g, 'dropped', [todo.id]);
  notePlanChange(tx, g);
  if (reason) noteDrop(tx, g, todo, reason);
  tx.emit(g, 'todo_dropped', { todo: todo.id, text: todo.title });
  retire(tx, g, todo, 'dropped');
  revertEarlierWork(tx, g, todo);
  const pull = pullOf(g, todo);
  if (pull) pull.todos = pull.todos.filter((id) => id !== todo.id);
}

/** Drops them all first, so that nobody is asked about a dependent that goes too. */
export function dropTodos(tx: Draft, g: GoalState, todos: Todo[], reason?: string) {
  for (const todo of todos) giveUp(tx, g, todo, reason);
  for (const todo of todos) askAboutDropped(tx, g, todo);
}

export const dropTodo = (tx: Draft, g: GoalState, todo: Todo, reason?: string) => dropTodos(tx, g, [todo], reason);

/** The successor takes the old Todo's place and its duties, so that replacing work is no way around them. */
export function supersedeTodo(tx: Draft, g: GoalState, old: Todo, next: Todo) {
  if (old === next)
    throw invalid('invalid_input', `Todo "${old.id}" cannot supersede itself.`, 'loopx todo add "TITLE"');
  requireMayChange(tx, g, old);
  requireNoOtherHolder(tx, old);
  if (next.status === 'in_review')
    throw refused(
      'todo_in_review',
      `Todo "${next.id}" is in review, and can take on nothing more.`,
      'loopx todo add "TITLE"',
    );
  for (const [field, { inherit }] of EDITABLE_FIELDS)
    if (inherit) Object.assign(next, { [field]: inherit(next[field], old[field]) });
  for (const act of looseningsOf(old, { ...next, id: old.id })) requirePerson(tx, `${act} by replacing it`);
  if (old.repairs_tip) next.repairs_tip = true;
  if (old.reverts) next.reverts = unique([...old.reverts, ...(next.reverts ?? [])]);
  if (old.landed_as) next.landed_as = unique([...old.landed_as, ...(next.landed_as ?? [])]);
  if (old.changed_files) next.changed_files = [...old.changed_files, ...(next.changed_files ?? [])];
  if (!next.defer_until && old.defer_until !== `todo_done:${next.id}` && gatesBehind(g, old.defer_until).length)
    deferTodo(tx, g, next, old.defer_until ?? '');
  requireStillGated(tx, g, old, `todo_done:${next.id}`);
  next.strikes = (next.strikes ?? 0) + (old.strikes ?? 0) || undefined;
  next.depends_on = next.depends_on.filter((id) => id !== old.id);
  for (const effect of effectsOf(g, old)) declareEffect(tx, g, next, effect.condition);
  for (const gate of g.gates.values())
    if (gate.blocks.includes(old.id) && !redirects(gate)) gate.blocks = unique([...gate.blocks, next.id]);
  for (const todo of g.todos.values()) {
    if (todo.depends_on.includes(old.id))
      todo.depends_on = unique(todo.depends_on.map((id) => (id === old.id ? next.id : id)));
    if (todo.defer_until === `todo_done:${old.id}`) todo.defer_until = `todo_done:${next.id}`;
  }
  for (const watcher of [...g.effects.values(), ...g.monitors.values()]) {
    if (watcher.condition === `todo_done:${old.id}`) watcher.condition = `todo_done:${next.id}`;
  }
  old.successor = next.id;
  retire(tx, g, old, 'superseded');
  notePlanChange(tx, g);
  tx.emit(g, 'todo_superseded', { todo: old.id, successor: next.id });
}

/** Brings finished, deferred or reviewed work back to the open state. */
export function reopenTodo(tx: Draft, g: GoalState, todo: Todo, reason?: string) {
  if (todo.status === 'open')
    throw refused('todo_open', `Todo "${todo.id}" is open already.`, `loopx todo show ${todo.id}`);
  requireStillGated(tx, g, todo);
  requireMayChange(tx, g, todo);
  if (todo.status === 'dropped') {
    requirePerson(tx, `reopen "${todo.id}", which was dropped`);
    noteWantedAgain(tx, g, todo);
  }
  const hasLanded = todo.status === 'done' && g.goal.into && todo.code?.merged;
  if (hasLanded && !todo.merges_base && !todo.reverts) todo.landed_as = unique([...(todo.landed_as ?? []), todo.id]);
  if (todo.status === 'done' || todo.status === 'dropped' || todo.status === 'superseded') {
    g.progress[todo.status] -= 1;
    g.progress.recent = g.progress.recent.filter(({ id }) => id !== todo.id);
    tx.setFinished(g, todo.id, undefined);
    g.todos.set(todo.id, todo);
    for (const condition of todo.owed_effects ?? []) declareEffect(tx, g, todo, condition);
    delete todo.owed_effects;
  }
  noteSummary(tx, g, todo, BEFORE_REOPENING);
  noteConsequence(tx, g, 'todos', [todo.id]);
  if (reason) addNote(tx, g, todo, `Reopened: ${reason}`);
  todo.resumed_on = todo.defer_until ?? todo.resumed_on;
  todo.status = 'open';
  todo.waiting_since = tx.now;
  for (const key of ['defer_until', 'finished_at', 'summary', 'self_reported', 'successor'] as const) delete todo[key];
  forgetProof(todo);
  // Work that has landed is part of the Goal's branch, from which the next turn starts.
  if (g.goal.into && todo.code?.merged) todo.code = undefined;
  if (todo.code) todo.code.merged = undefined;
  if (todo.code) todo.unfinished = 'said';
  fenceTurns(g, todo, `"${todo.id}" was reopened`);
  notePlanChange(tx, g);
  tx.emit(g, 'todo_reopened', { todo: todo.id });
}
