/** What work builds on can fail by itself, as after a person's push. It then gets a Todo of its own, and no other is charged. */

import type { Draft } from '../draft.ts';
import { blockingGates } from '../gate/blocking.ts';
import type { GoalState, Todo } from '../model.ts';
import { clip, oneLine } from '../text.ts';
import { createTodo } from '../todo/edit.ts';
import { findTodo, idTaken } from '../todo/find.ts';
import { addNote, noteDrop } from '../todo/note.ts';
import { retire } from '../todo/retire.ts';
import { type Prerequisite, prerequisitesIn } from '../todo/work.ts';
import { outdateHandover } from './handover.ts';
import { Line } from './line.ts';

const repairId = (tip: string) => `repair-${tip.slice(0, 10)}`;

const repairsIn = (g: GoalState) => [...g.todos.values()].filter((todo) => todo.repairs_tip);

/**
 * Whether a failure of this tip would be left to a repair. It is not on the starting commit, where a person has said
 * that mending it is part of the job, nor once its repair has been dropped or put off.
 */
export function getsRepair(tx: Draft, g: GoalState, tip: string): boolean {
  if (repairsIn(g).length) return !!new Line(g, blockingGates(g)).repair;
  return tip !== g.goal.config && !idTaken(tx, g, repairId(tip));
}

export const hasMetFailingTip = ({ notes }: Todo) =>
  notes.findLast(({ failure }) => failure)?.failure?.code === 'tip_fails';

/** Whether some finished work of late has passed these checks. */
export function hasPassedInGoal(tx: Draft, g: GoalState, checks: string[]): boolean {
  const passes = (todo: Todo | undefined) =>
    (todo?.status === 'done' || todo?.status === 'in_review') &&
    checks.every((name) => todo.evidence.some(({ check, result }) => check === name && result === 'passed'));
  return [...g.todos.values()].some(passes) || g.progress.recent.some(({ id }) => passes(tx.finished(g, id)));
}

const repairsFor = (tx: Draft, g: GoalState, tip: string) =>
  idTaken(tx, g, repairId(tip)) ? [findTodo(tx, g, repairId(tip))] : repairsIn(g);

/** Where work does not land, a finished repair may be on a branch of its own. A Todo then gets one try on top of it. */
export function mayWaitForRepair(tx: Draft, g: GoalState, todo: Todo, tip: string): boolean {
  const isFinished = repairsFor(tx, g, tip).some(({ status }) => status === 'done' || status === 'in_review');
  return getsRepair(tx, g, tip) || (isFinished && !hasMetFailingTip(todo));
}

/** The code of such a repair. It need not be merged yet, so that no work waits for its review. */
export const finishedRepairs = (tx: Draft, g: GoalState, tip: string): Prerequisite[] =>
  prerequisitesIn(
    g,
    repairsFor(tx, g, tip).map((todo) => (todo.status === 'in_review' ? { ...todo, status: 'done' } : todo)),
  );

export interface TipFailure {
  summary: string;
  details?: string;
  /** The checks that the repair must pass, if they are not the Goal's own. */
  checks?: string[];
}

/** Gives the new Todo's id, unless the tip needs none. With no branch, `tip` is the tree of the user's files. */
export function requestTipRepair(tx: Draft, g: GoalState, tip: string, why: TipFailure, branch = g.goal.into) {
  if (repairsIn(g).length || !getsRepair(tx, g, tip)) return undefined;
  const commit = tip.slice(0, 10);
  const title = `Make the checks pass again ${branch ? `after ${commit}` : 'in the work tree'}`;
  const todo = createTodo(tx, g, { id: repairId(tip), title });
  todo.checks = why.checks?.filter((name) => !g.goal.checks.includes(name)) ?? [];
  const body = `${branch ? `${branch} fails by itself at ${commit}` : 'The work tree fails by itself'}: ${oneLine(why.summary, 1000)}. All other work waits for this. Read the newest commits with "git log -p", keep what their author meant, and change no more than it takes.`;
  Object.assign(todo, { priority: 0, labels: ['repair'], repairs_tip: true, prove: false, body });
  if (why.details?.trim()) addNote(tx, g, todo, clip(why.details, 8000), true);
  if (!g.progress.handover?.merged) outdateHandover(g);
  tx.emit(g, 'todo_added', { todo: todo.id, text: todo.title });
  return todo.id;
}

/** Somebody else has mended the branch. */
export function dropTipRepair(tx: Draft, g: GoalState, tip: string, branch = g.goal.into) {
  const reason = branch ? `${branch} passes the checks at ${tip.slice(0, 10)}.` : 'The work tree passes the checks.';
  for (const todo of repairsIn(g).filter(({ code }) => !code?.merged)) {
    noteDrop(tx, g, todo, reason);
    tx.emit(g, 'todo_dropped', { todo: todo.id, text: todo.title });
    retire(tx, g, todo, 'dropped');
  }
}
