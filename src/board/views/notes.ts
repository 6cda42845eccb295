import type { Note } from '../../core/model.ts';
import { newestFailure } from '../../core/todo/note.ts';
import type { TodoView } from '../../core/todo/view.ts';
import type { View } from '../view.ts';
import { html } from './html.ts';
import { ago, card, elementId, joined, list, logLink } from './parts.ts';

/** The names of the logs that are of this very run. A path with no digest in it has been written over since. */
export const logsOf = ({ logs = [] }: NonNullable<Note['failure']>) =>
  logs.flatMap((path) => /(failed-[0-9a-f]+)\.[^/\\]+$/.exec(path)?.[1] ?? []);

function noteText(view: View, { by, at, text, failure = {} }: Note) {
  const { output, agent_said } = failure;
  const logs = logsOf(failure).map(
    (log) => logLink(view, log, 'the whole log of this run') || (view.logs && 'its log is not on this machine'),
  );
  return html`<p class="text">${text}</p>${output && html`<pre class="output">${output}</pre>`}
    ${agent_said && html`<p class="text quote"><span class="soft">The agent had said:</span> ${agent_said}</p>`}
    <p class="soft">${joined([html`${by}, ${ago(at, view.state.now)}`, ...logs])}</p>`;
}

/** Why a Todo's work is not in yet. Nothing, once it has been offered again. */
export function failureCard(view: View, { status, notes }: TodoView) {
  const last = status === 'open' ? newestFailure({ notes }) : undefined;
  return last && card('failure', 'The last failure', noteText(view, last), 'bad');
}

/** Newest first. */
export function notesCard(view: View, notes: Note[] = []) {
  const row = ([index, note]: [number, Note]) =>
    html`<li id="${elementId('note', String(index))}">${noteText(view, note)}</li>`;
  const items = [...notes.entries()].reverse();
  return items.length > 0 && card('notes', 'Notes', list(view, { name: 'notes', items, first: 20, row }));
}
