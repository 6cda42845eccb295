/** Lessons that outlive their Goal. They go into the project's instructions file, where a person reads them before the merge. */

import type { Draft } from '../draft.ts';
import type { GoalNote, GoalState } from '../model.ts';
import { oneLine } from '../text.ts';

export const LONGEST_LESSON = 500;

/** The files from which agents take a project's rules. Lessons go into the first that it has, or else the first of all. */
export const INSTRUCTION_FILES = ['AGENTS.md', 'CLAUDE.md', 'GEMINI.md', '.github/copilot-instructions.md'] as const;

const HEADING = '## Lessons from earlier work';

export const unwrittenLessons = ({ goal }: GoalState) =>
  (goal.notes ?? []).filter(({ standing, written }) => standing && !written);

/** What achieved Goals have learned and could put in no file, as when they had no branch. Oldest first. */
export const inheritedLessons = (tx: Draft): GoalNote[] =>
  [...tx.state.goals.values()].flatMap((g) => (g.goal.outcome === 'achieved' ? unwrittenLessons(g) : []));

export function recordLessons(tx: Draft, g: GoalState, texts: string[], file: string) {
  for (const note of unwrittenLessons(g)) if (texts.includes(note.text)) note.written = true;
  tx.emit(g, 'lessons_written', { file });
}

/**
 * One item of a Markdown list. Outside code, "<" could hide words from the person who reads the file, and a word that
 * starts with "@" makes some hosts read in the file of that name.
 */
function listItem(lesson: string): string {
  const text = oneLine(lesson, LONGEST_LESSON).replace(
    /(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)|(?<!\w)@[^\s`]+|[<[\\`]/g,
    (found) => (found.length === 1 ? `\\${found}` : found.startsWith('@') ? `\`${found}\`` : found),
  );
  return `- ${text.replace(/^[#>+*~-]/, '\\$&')}`;
}

/** The text of an instructions file with these lessons under their heading. All else stays byte for byte. */
export function withLessons(text: string, lessons: string[]): string {
  const eol = text.includes('\r\n') ? '\r\n' : '\n';
  const known = new Set(text.split(/\r?\n/));
  const added = [...new Set(lessons.map(listItem))].filter((item) => !known.has(item)).join(eol);
  if (!added) return text;
  const start = text.search(new RegExp(`^\\uFEFF?${HEADING}\\s*$`, 'im'));
  if (start < 0) {
    const gap = !text ? '' : text.endsWith(eol + eol) ? '' : text.endsWith('\n') ? eol : eol + eol;
    return `${text}${gap}${HEADING}${eol}${eol}${added}${eol}`;
  }
  const next = text.slice(start + 1).search(/\n#{1,6} /);
  const section = text.slice(start, next < 0 ? undefined : start + 1 + next).trimEnd();
  const rest = text.slice(start + section.length) || eol;
  return `${text.slice(0, start)}${section}${eol}${section.includes('\n') ? '' : eol}${added}${rest}`;
}
