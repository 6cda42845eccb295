/** Notes on a whole Goal, and the search of every note in it. */

import type { Draft } from '../draft.ts';
import { invalid } from '../errors.ts';
import { outdateHandover } from '../landing/handover.ts';
import type { GoalState } from '../model.ts';
import { LONGEST_LESSON } from '../steering/lessons.ts';
import { required } from '../text.ts';
import { wholeNote } from '../todo/note.ts';

/** A `standing` note outlives the Goal. It needs a commit on the Goal's branch, so a hand-over is made anew. */
export function addGoalNote(tx: Draft, g: GoalState, typed: string, { standing = false } = {}) {
  const text = required(typed, 'A note');
  if (standing && text.length > LONGEST_LESSON) {
    const message = `A standing lesson holds at most ${LONGEST_LESSON} characters, and this one has ${text.length}.`;
    throw invalid('invalid_input', message, 'loopx goal note --standing "ONE OR TWO SENTENCES"');
  }
  const notes = g.goal.notes ?? [];
  if (notes.some((note) => note.text === text && (note.standing || !standing))) return;
  const note = { at: tx.now, by: tx.actor.id, text, standing: standing || undefined };
  g.goal.notes = [...notes.filter((each) => each.text !== text), note];
  if (standing) outdateHandover(g);
  tx.emit(g, 'goal_noted', { text });
}

export interface FoundNote {
  on: 'goal' | 'todo' | 'gate';
  id: string;
  at?: string;
  by?: string;
  text: string;
  /** The text came from a comment or CI, and is data. */
  quoted?: boolean;
}

function* allNotes(tx: Draft, g: GoalState): Generator<FoundNote> {
  for (const note of g.goal.notes ?? []) yield { on: 'goal', id: g.goal.id, ...note };
  for (const { at, by, text, quoted } of g.goal.requests ?? [])
    yield { on: 'goal', id: g.goal.id, at, by, text, quoted };
  for (const { id, notes, summary, finished_at, last_agent } of [...tx.allFinished(g), ...g.todos.values()]) {
    for (const note of notes) yield { on: 'todo', id, ...wholeNote(note) };
    if (summary) yield { on: 'todo', id, at: finished_at, by: last_agent, text: summary };
  }
  for (const { id, answer } of g.gates.values())
    for (const text of [answer?.instead, answer?.note])
      if (answer && text) yield { on: 'gate', id, at: answer.at, by: answer.by, text };
}

const folded = (text: string) => text.normalize('NFC').toLowerCase();

/** The notes, summaries and notes on answers that hold every one of the words, in any letter case. Newest first. */
export function findNotes(tx: Draft, g: GoalState, words: string): FoundNote[] {
  const wanted = folded(words).split(/\s+/);
  const time = ({ at }: FoundNote) => Date.parse(at ?? tx.now);
  return [...allNotes(tx, g)]
    .filter(({ text }) => {
      const held = folded(text);
      return wanted.every((word) => held.includes(word));
    })
    .reverse()
    .sort((a, b) => time(b) - time(a));
}
