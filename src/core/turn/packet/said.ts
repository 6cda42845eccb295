/** All that people have said about a Goal. An auditor judges the work by it, so none of it may be missing. */

import type { Draft } from '../../draft.ts';
import type { GoalState, Note, Todo } from '../../model.ts';
import { byAge } from '../../model.ts';
import { printable } from '../../text.ts';
import { UNNAMED_AUTHOR } from '../../todo/note.ts';
import { answersSection } from './goal.ts';
import { laterWordsSection } from './steering.ts';
import { indented, noteLine, quotedWish, said } from './words.ts';

/** Notes are signed by an agent, by loopx, or else by a person. */
const isByPerson = (g: GoalState, { by, kind }: Note) =>
  !g.agents.has(by) && by !== UNNAMED_AUTHOR && !/^(loopx( |$)|ci$)/.test(by) && (!kind || kind === 'dropped');

/** What people have noted on Todos, newest first. */
export const personsNotes = (tx: Draft, g: GoalState): string[] =>
  tx
    .allTodos(g)
    .flatMap(({ id, notes }) => notes.filter((note) => isByPerson(g, note)).map((note) => ({ id, note })))
    .sort((a, b) => Date.parse(b.note.at) - Date.parse(a.note.at))
    .map(({ id, note }) => noteLine({ ...note, by: `${note.by} on ${id}` }));

/** A person may have written or edited any Todo, as with a plan from a file. The authors' summaries are left out. */
function todoLine({ id, title, body, status, quoted }: Todo): string {
  const text = said([title, body].filter(Boolean).join('\n'), quoted);
  return `- ${id}${status === 'dropped' ? ' (dropped, and no longer wanted)' : ''}: ${text}`;
}

/** The text of the file beside an audit's packet. Unlike the packet, it is never shortened. */
export function saidFileText(tx: Draft, g: GoalState): string {
  const { objective, quoted, acceptance, notes = [] } = g.goal;
  const todos = tx.allTodos(g).filter(({ status, merges_base }) => status !== 'superseded' && !merges_base);
  const sections = {
    'The request': [quoted ? quotedWish(objective) : indented(objective)],
    'Asked for since, newest first. Later words outrank earlier ones and the request': laterWordsSection(g, {}).items,
    Acceptance: acceptance.map(({ text }, index) => `${index + 1}. ${indented(text)}`),
    'What a person decided, newest first': answersSection(g, {}).items,
    'Notes on the Goal, newest first': notes.map(noteLine).reverse(),
    'Notes of a person on Todos, newest first': personsNotes(tx, g),
    'The Todos, as they were asked for': todos.sort(byAge).map(todoLine),
  };
  const filled = Object.entries(sections).filter(([, lines]) => lines.length > 0);
  return printable(filled.map(([title, lines]) => `${title}:\n${lines.join('\n')}\n`).join('\n'));
}
