/** The tip of `into` can fail by itself, as after a person's push. It then gets a Todo of its own, and no other is charged. */

import type { Draft } from '../draft.ts';
import { blockingGates } from '../gate/blocking.ts';
import type { GoalState } from '../model.ts';
import { clip, oneLine } from '../text.ts';
import { createTodo } from '../todo/edit.ts';
import { idTaken } from '../todo/find.ts';
import { addNote, noteDrop } from '../todo/note.ts';
import { retire } from '../todo/retire.ts';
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

/** Gives the new Todo's id, unless the tip needs none. */
export function requestTipRepair(tx: Draft, g: GoalState, tip: string, why: { summary: string; details?: string }) {
  if (repairsIn(g).length || !getsRepair(tx, g, tip)) return undefined;
  const commit = tip.slice(0, 10);
  const todo = createTodo(tx, g, { id: repairId(tip), title: `Make the checks pass again after ${commit}` });
  const body = `${g.goal.into} fails by itself at ${commit}: ${oneLine(why.summary, 1000)}. All other work waits for this. Read the newest commits with "git log -p", keep what their author meant, and change no more than it takes.`;
  Object.assign(todo, { priority: 0, labels: ['repair'], repairs_tip: true, prove: false, body });
  if (why.details?.trim()) addNote(tx, g, todo, clip(why.details, 8000), true);
  if (!g.progress.handover?.merged) outdateHandover(g);
  tx.emit(g, 'todo_added', { todo: todo.id, text: todo.title });
  return todo.id;
}

/** Somebody else has mended the branch. */
export function dropTipRepair(tx: Draft, g: GoalState, tip: string) {
  for (const todo of repairsIn(g).filter(({ code }) => !code?.merged)) {
    noteDrop(tx, g, todo, `${g.goal.into} passes the checks at ${tip.slice(0, 10)}.`);
    tx.emit(g, 'todo_dropped', { todo: todo.id, text: todo.title });
    retire(tx, g, todo, 'dropped');
  }
}
