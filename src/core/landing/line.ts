/**
 * Todos that must let another go first. While the tip fails, all wait for its repair. Those that conflict in
 * one file stand in a line, so that each resolution lands before the next begins.
 */

import type { Draft } from '../draft.ts';
import type { Blocking } from '../gate/blocking.ts';
import { type GoalState, type Todo, unique } from '../model.ts';

const MOST_FILES = 50;

export class Line {
  readonly repair?: Todo;
  /** In their order. A Todo that waits for anything else holds nobody up. */
  private readonly inConflict: Todo[];

  constructor(g: GoalState, gates: Blocking) {
    const waitsForWork = (todo: Todo) => todo.status === 'deferred' || todo.depends_on.some((id) => g.todos.has(id));
    const members = [...g.todos.values()].filter(
      (todo) => (todo.repairs_tip || todo.conflict) && !todo.code?.merged && !waitsForWork(todo),
    );
    // Where work does not land, a review may take days, and the others go on from the repair's branch.
    this.repair = members.find((todo) => todo.repairs_tip && (g.goal.into || todo.status !== 'in_review'));
    this.inConflict = members.filter((todo) => todo.conflict && gates.of(todo).length === 0).sort(byPlace);
  }

  /** The Todos that must land before an agent may start on this one. */
  ahead(todo: Todo): Todo[] {
    if (this.repair) return todo === this.repair ? [] : [this.repair];
    const files = todo.conflict?.files ?? [];
    return this.inConflict.filter(
      (other) => byPlace(other, todo) < 0 && other.conflict?.files.some((file) => files.includes(file)),
    );
  }

  /** Finished work that is ahead of it can be in the same batch. */
  mayLand(todo: Todo): boolean {
    return this.ahead(todo).every((other) => other.status === 'in_review' && other !== this.repair);
  }

  /** The files whose conflicts an agent has yet to resolve. */
  get contested(): string[] {
    const unresolved = this.repair ? [] : this.inConflict.filter(({ status }) => status === 'open');
    return unique(unresolved.flatMap(({ conflict }) => conflict?.files ?? []));
  }
}

/** Todos that have no place come last. */
export const byPlace = (a: Todo, b: Todo) =>
  (a.conflict?.place ?? Number.MAX_SAFE_INTEGER) - (b.conflict?.place ?? Number.MAX_SAFE_INTEGER);

/** A Todo that has a place keeps it. */
export function joinLine(g: GoalState, todo: Todo, files: string[]) {
  const last = [...g.todos.values()].reduce((most, { conflict }) => Math.max(most, conflict?.place ?? 0), 0);
  todo.conflict = { files: files.slice(0, MOST_FILES), place: todo.conflict?.place ?? last + 1 };
}

/** Has finished work wait, since it would spoil a resolution that is under way in these files. */
export function waitForResolution(tx: Draft, g: GoalState, id: string, files: string[]) {
  const todo = g.todos.get(id);
  if (todo?.status !== 'in_review' || todo.conflict) return;
  joinLine(g, todo, files);
  tx.emit(g, 'todo_queued', { todo: id });
}
