import { addGoalNote, findNotes } from '../../core/goal/notes.ts';
import { healthyGoal, selectGoalId } from '../../core/goal/select.ts';
import { byAgent } from '../../core/people.ts';
import type { Session } from '../session/session.ts';

const MOST_SHOWN = 50;

export const NOTE_STARTS_NO_WORK = 'A note starts no work. To ask for a change, run: loopx steer "WHAT YOU WANT"';

/** Leaves a lesson that every later packet of the Goal carries. A `standing` one outlives the Goal. */
export const noteGoal = (session: Session, input: { text: string; standing?: boolean }) =>
  session.change(
    'goal note',
    input,
    (tx, g) => {
      addGoalNote(tx, g, input.text, input);
      if (!input.standing && !byAgent(tx.actor)) tx.warnings.push(NOTE_STARTS_NO_WORK);
      return {};
    },
    (_, g) => ({ goal: g.goal }),
  );

/** The newest notes that hold all the words. `total` counts every match. */
export const searchNotes = (
  session: Session,
  { words = [], limit = MOST_SHOWN }: { words?: string[]; limit?: number } = {},
) =>
  session.read((tx) => {
    // An agent may learn from a Goal that it is no part of.
    const g = healthyGoal(tx.state, selectGoalId(tx.state, session.identity.goalId, session.options.command));
    const notes = findNotes(tx, g, words.join(' '));
    return { goal_id: g.goal.id, total: notes.length, notes: notes.slice(0, limit) };
  });
