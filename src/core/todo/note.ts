import type { Draft } from '../draft.ts';
import type { GoalState, Todo } from '../model.ts';
import { required } from '../text.ts';
import { updateTodo } from './find.ts';

export function addNote(tx: Draft, g: GoalState, todo: Todo, text: string, quoted?: boolean) {
  todo.notes.push({ at: tx.now, by: tx.actor.id, text: required(text, 'A note'), quoted });
  updateTodo(tx, g, todo);
}
