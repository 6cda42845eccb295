import { addGoalNote, findNotes } from '../../core/goal/notes.ts';
import type { Session } from '../session/session.ts';

const MOST_SHOWN = 50;

/** Leaves a lesson that every later packet of the Goal carries. */
export const noteGoal = (session: Session, input: { text: string }) =>
  session.change(
    'goal note',
    input,
    (tx, g) => addGoalNote(tx, g, input.text) ?? {},
    (_, g) => ({ goal: g.goal }),
  );

/** The newest notes that hold all the words. `total` counts every match. */
export const searchNotes = (
  session: Session,
  { words = [], limit = MOST_SHOWN }: { words?: string[]; limit?: number } = {},
) =>
  session.read((tx) => {
    const g = session.goal(tx);
    const notes = findNotes(tx, g, words.join(' '));
    return { goal_id: g.goal.id, total: notes.length, notes: notes.slice(0, limit) };
  });
