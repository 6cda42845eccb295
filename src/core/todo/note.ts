import type { Draft } from '../draft.ts';
import type { GoalState, Note, Todo } from '../model.ts';
import { type Failure, logLines } from '../proof/failure.ts';
import { oneLine, required } from '../text.ts';
import { updateTodo } from './find.ts';

function pushNote(tx: Draft, g: GoalState, todo: Todo, note: Omit<Note, 'at' | 'by'> & { by?: string }) {
  todo.notes.push({ at: tx.now, by: tx.actor.id, ...note, text: required(note.text, 'A note') });
  updateTodo(tx, g, todo);
}

export const addNote = (tx: Draft, g: GoalState, todo: Todo, text: string, quoted?: boolean) =>
  pushNote(tx, g, todo, { text, quoted });

/** Signs the words of an agent whose name is not known any more. */
export const UNNAMED_AUTHOR = 'its author';

/** Keeps the summary of work that goes on after all. It stays the word of whoever did that work. */
export function noteSummary(tx: Draft, g: GoalState, todo: Todo, opening: string) {
  if (todo.summary)
    pushNote(tx, g, todo, { by: todo.last_agent ?? UNNAMED_AUTHOR, text: `${opening}: ${todo.summary}` });
}

export const OFFERED = 'Offered as done';
export const BEFORE_REOPENING = 'Before it was reopened';

/** The summary of work that has come back for a conflict and for nothing else. It says more than that of the resolution. */
export function summaryBeforeConflict({ conflict, notes }: Todo): string | undefined {
  const { text = '' } = (conflict && notes.at(-2)) || {};
  return text.startsWith(`${OFFERED}: `) ? text.slice(OFFERED.length + 2) : undefined;
}

const wordsOf = ({ title, body = '' }: Todo) => `${title} ${body}`.trim().split(/\s+/);

const WORDS_AROUND = 3;

/** Notes the passage in which a Todo has been reworded, as it was and as it is. */
export function noteRewording(tx: Draft, g: GoalState, old: Todo, todo: Todo) {
  const [before, after] = [wordsOf(old), wordsOf(todo)];
  const shortest = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shortest && before[head] === after[head]) head++;
  while (head + tail < shortest && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const passage = (words: string[]) =>
    oneLine(words.slice(Math.max(0, head - WORDS_AROUND), words.length - tail + WORDS_AROUND).join(' '), 250);
  const text = `This Todo was reworded after work on it began. Make that work fit. It said "${passage(before)}", and now says "${passage(after)}".`;
  pushNote(tx, g, todo, { by: 'loopx', kind: 'reworded', text, quoted: old.quoted || todo.quoted });
}

/** Notes why finished work could not land. It is the Todo's newest failure. */
export const noteFailedLanding = (
  tx: Draft,
  g: GoalState,
  todo: Todo,
  why: { summary: string } & Pick<Failure, 'details' | 'logs'>,
) =>
  pushNote(tx, g, todo, {
    kind: 'failed',
    text: `It could not land: ${why.summary}`,
    failure: { output: why.details, logs: why.logs },
  });

export const noteDrop = (tx: Draft, g: GoalState, todo: Todo, reason: string) =>
  pushNote(tx, g, todo, { kind: 'dropped', text: `Dropped: ${reason}` });

const OPENINGS = { failed: 'The turn failed: ', unfinished: 'The work is unfinished: ', usage_limit: '' };

/** For turns that ended through no fault of their own. */
const OPENINGS_BY_CODE: Partial<Record<Failure['code'], string>> = {
  interrupted: 'The turn was cut short: ',
  tip_fails: '',
};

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
  const opening = OPENINGS_BY_CODE[code] ?? OPENINGS[kind];
  pushNote(tx, g, todo, { kind, text: opening + cause, failure: { code, output, logs, agent_said } });
}

export const isFailure = ({ kind }: Note) => kind === 'failed' || kind === 'unfinished';

/** The newest failure, unless the work was finished after it and has been reopened. */
export function newestFailure({ notes }: Pick<Todo, 'notes'>): Note | undefined {
  const note = notes.findLast((each) => isFailure(each) || each.text.startsWith(`${BEFORE_REOPENING}: `));
  return note && isFailure(note) ? note : undefined;
}

export const agentHadSaid = (words: string) => `The agent had said: ${words}`;

/** A note as people are shown it, with all the parts of a failure in its text. */
export function wholeNote(note: Note): Note {
  if (!note.failure) return note;
  const { failure, ...rest } = note;
  const { output, logs, agent_said } = failure;
  const lines = [note.text, output, ...logLines(logs), agent_said && agentHadSaid(agent_said)];
  return { ...rest, text: lines.filter(Boolean).join('\n') };
}
