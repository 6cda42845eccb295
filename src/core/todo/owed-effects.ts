/** A finished Todo has no effects. Those that it never brought about stand in a note, and return if it is reopened. */

import { declareEffect, pendingEffects } from '../condition/effects.ts';
import type { Draft } from '../draft.ts';
import type { GoalState, Todo } from '../model.ts';
import { MARK } from '../stored-marks.ts';

export function noteOwedEffects(tx: Draft, g: GoalState, todo: Todo) {
  const owed = pendingEffects(g, todo).map(({ condition }) => condition);
  if (owed.length) todo.notes.push({ at: tx.now, by: 'loopx', text: MARK.owedEffects + owed.join(' ') });
}

export function restoreOwedEffects(tx: Draft, g: GoalState, todo: Todo) {
  const note = todo.notes.findLast(({ by, text }) => by === 'loopx' && text.startsWith(MARK.owedEffects));
  todo.notes = todo.notes.filter((each) => each !== note);
  for (const condition of note?.text.slice(MARK.owedEffects.length).split(' ') ?? [])
    declareEffect(tx, g, todo, condition);
}
