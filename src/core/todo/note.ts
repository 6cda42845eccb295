import type { Draft } from '../draft.ts';
import type { GoalState, Note, Todo } from '../model.ts';
import { type Failure, logLines } from '../proof/failure.ts';
import { required } from '../text.ts';
import { updateTodo } from './find.ts';

function pushNote(tx: Draft, g: GoalState, todo: Todo, note: Omit<Note, 'at' | 'by'> & { by?: string }) {
  todo.notes.push({ at: tx.now, by: tx.actor.id, ...note, text: required(note.text, 'A note') });
  updateTodo(tx, g, todo);
}

export const addNote = (tx: Draft, g: GoalState, todo: Todo, text: string, quoted?: boolean) =>
  pushNote(tx, g, todo, { text, quoted });

/** Keeps the summary of work that goes on after all. It stays the word of whoever did that work. */
export function noteSummary(tx: Draft, g: GoalState, todo: Todo, opening: string) {
  if (todo.summary) pushNote(tx, g, todo, { by: todo.last_agent ?? 'its author', text: `${opening}: ${todo.summary}` });
}

/** Notes why finished work could not land. It is the Todo's newest failure. */
export const noteFailedLanding = (tx: Draft, g: GoalState, todo: Todo, why: { summary: string; details?: string }) =>
  pushNote(tx, g, todo, {
    kind: 'failed',
    text: `It could not land: ${why.summary}`,
    failure: { output: why.details },
  });

export const noteDrop = (tx: Draft, g: GoalState, todo: Todo, reason: string) =>
  pushNote(tx, g, todo, { kind: 'dropped', text: `Dropped: ${reason}` });

const OPENINGS = { failed: 'The turn failed: ', unfinished: 'The work is unfinished: ', usage_limit: '' };

/**
 * Notes why work did not pass. `unfinished` work was not offered as done. A usage limit says nothing about the work, so
 * it is a kind of its own, and the agent's last words are then only the host's message.
 */
export function noteFailure(
  tx: Draft,
  g: GoalState,
  todo: Todo,
  { code, message, details, logs }: Failure,
  { agentSaid, unfinished }: { agentSaid?: string; unfinished?: boolean } = {},
) {
  // A wrong name of a model says nothing about the work, and ends the run.
  if (code === 'unknown_model') return;
  const kind = code === 'usage_limit' ? code : unfinished ? 'unfinished' : 'failed';
  const [cause, ...lines] = message.split('\n');
  const output = [...lines, ...(details ? [details] : [])].join('\n') || undefined;
  const agent_said = (kind !== 'usage_limit' && agentSaid) || undefined;
  const opening = code === 'interrupted' ? 'The turn was cut short: ' : OPENINGS[kind];
  pushNote(tx, g, todo, { kind, text: opening + cause, failure: { code, output, logs, agent_said } });
}

export const isFailure = ({ kind }: Note) => kind === 'failed' || kind === 'unfinished';

export const agentHadSaid = (words: string) => `The agent had said: ${words}`;

/** A note as people are shown it, with all the parts of a failure in its text. */
export function wholeNote(note: Note): Note {
  if (!note.failure) return note;
  const { failure, ...rest } = note;
  const { output, logs, agent_said } = failure;
  const lines = [note.text, output, ...logLines(logs), agent_said && agentHadSaid(agent_said)];
  return { ...rest, text: lines.filter(Boolean).join('\n') };
}
