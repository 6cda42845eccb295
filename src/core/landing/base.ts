/** What the runner finds when it tries the Goal's work together with the base branch. */

import type { Draft } from '../draft.ts';
import { ask } from '../gate/ask.ts';
import type { GoalState } from '../model.ts';
import { clip, oneLine } from '../text.ts';
import { createTodo } from '../todo/edit.ts';
import { idTaken } from '../todo/find.ts';
import { addNote } from '../todo/note.ts';
import { outdateHandover } from './handover.ts';
import { awaitedHandover } from './standing.ts';

/**
 * Has an agent merge the base branch in, where that conflicts or fails the checks. After the hand-over a busy branch
 * could call for this without end, so every repair but the first waits for a person.
 */
export function requestBaseMerge(tx: Draft, g: GoalState, why: { summary: string; details?: string }) {
  if ([...g.todos.values()].some((todo) => todo.merges_base)) return;
  const { base, into } = g.goal;
  let count = 1;
  while (idTaken(tx, g, `merge-base-${count}`)) count++;
  const todo = createTodo(tx, g, { id: `merge-base-${count}`, title: `Merge ${base} into ${into}` });
  const body = `loopx has begun the merge in this work tree. Finish it so that the checks pass, and keep what both sides meant. ${oneLine(why.summary, 1000)}`;
  Object.assign(todo, { priority: 0, labels: ['repair'], merges_base: true, body });
  if (why.details?.trim()) addNote(tx, g, todo, clip(why.details, 8000), true);
  tx.emit(g, 'todo_added', { todo: todo.id, text: todo.title });

  const { handover } = g.progress;
  if (!handover) return;
  handover.repairs = (handover.repairs ?? 0) + 1;
  outdateHandover(g);
  if (handover.repairs === 1) return;
  const cause = [oneLine(why.summary, 1000), why.details && clip(why.details, 1500)].filter(Boolean).join('\n');
  const question = `${base} has moved again, and the finished work needs another repair before it can be merged. ${cause}\nApprove to have an agent repair it and audit the result, or reject to have it replanned.`;
  ask(tx, g, { question, blocks: [todo.id], origin: { kind: 'repairs', key: todo.id } });
}

export function recordBaseMerged(tx: Draft, g: GoalState, commit: string) {
  Object.assign(g.progress, { tip: commit, failing_base: undefined });
  outdateHandover(g);
  tx.emit(g, 'base_merged', { base: g.goal.base ?? '', branch: g.goal.into ?? '' });
}

/** Keeps the last green base. A call to merge that was made before this was known is withdrawn. */
export function recordFailingBase(tx: Draft, g: GoalState, commit: string) {
  if (g.progress.failing_base === commit) return;
  g.progress.failing_base = commit;
  const handover = awaitedHandover(g);
  if (handover) Object.assign(handover, { withdrawn: true, since: tx.now });
  tx.emit(g, 'base_refused', { base: g.goal.base ?? '', commit });
}

/** The work passes together with a base branch that had failed, so the call to merge stands again. */
export function recordMendedBase(tx: Draft, g: GoalState, commit: string) {
  if (!g.progress.failing_base) return;
  g.progress.failing_base = undefined;
  const { handover } = g.progress;
  if (handover?.withdrawn) Object.assign(handover, { withdrawn: undefined, since: tx.now });
  tx.emit(g, 'base_mended', { base: g.goal.base ?? '', commit });
}

/** A merge policy runs no check, so it must be told with which tip of the base branch the work on offer has passed. */
export function recordTriedBase(tx: Draft, g: GoalState, tried: { tip: string; baseTip: string }) {
  const handover = awaitedHandover(g);
  if (handover?.commit !== tried.tip || handover.tried_base === tried.baseTip) return;
  handover.tried_base = tried.baseTip;
  tx.emit(g, 'base_tried', { base: g.goal.base ?? '', commit: tried.baseTip });
}
