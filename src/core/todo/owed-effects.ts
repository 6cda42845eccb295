/** A finished Todo has no effects. Those that it never brought about stand in a note, and return if it is reopened. */

import { declareEffect, pendingEffects } from '../condition/effects.ts';
import type { Draft } from '../draft.ts';
import type { GoalState, Todo } from '../model.ts';

const OWED = 'Effects that it had yet to bring about: ';

export function noteOwedEffects(tx: Draft, g: GoalState, todo: Todo) {
  const owed = pendingEffects(g, todo).map(({ condition }) => condition);
  if (owed.length) todo.notes.push({ at: tx.now, by: 'loopx', text: OWED + owed.join(' ') });
}

export function restoreOwedEffects(tx: Draft, g: GoalState, todo: Todo) {
  const note = todo.notes.findLast(({ by, text }) => by === 'loopx' && text.startsWith(OWED));
  todo.notes = todo.notes.filter((each) => each !== note);
  for (const condition of note?.text.slice(OWED.length).split(' ') ?? []) declareEffect(tx, g, todo, condition);
}
