/** Fits the sections of a hand-over onto one screen. People's and agents' words are shortened, and loopx's own never. */

import { oneLine } from '../text.ts';

/** Somebody's words. Those with a greater `weight` keep more of their length. */
export interface Words {
  words: string;
  weight?: number;
  /** Introduces words that the record has too. Where room is short, both are left out and not cut to a stump. */
  aside?: string;
}

export type Line = (string | Words | false | undefined)[];

export interface DraftSection {
  name: 'unproved' | 'changed_tests' | 'changed_new_tests' | 'changes' | 'asked' | 'read_first';
  title: string;
  /** What a person must not miss. Only a very long list of these is cut. */
  lines?: Line[];
  /** What follows them, as far as there is room. */
  further?: Line[];
  command?: string;
}

export interface Section extends Pick<DraftSection, 'name' | 'title' | 'command'> {
  lines: string[];
}

/** From roomy to tight: the words that are kept of each text, and the further lines of each section. */
const SIZES = [
  [40, 15],
  [25, 12],
  [16, 10],
  [12, 10],
  [9, 10],
  [7, 10],
  [7, 5],
  [5, 3],
  [4, 1],
  [3, 0],
  [2, 0],
] as const;

const MOST_LINES = 20;

const LEAST_SIZE_FOR_ASIDES = 12;

/** Some scripts have no spaces, so a text is bounded by its characters too. */
const CHARACTERS_IN_WORD = 10;

function shortened({ words, weight = 1, aside = '' }: Words, size: number): string {
  if (aside && size < LEAST_SIZE_FOR_ASIDES) return '';
  const most = Math.ceil(size * weight);
  const all = oneLine(words, most * CHARACTERS_IN_WORD).split(' ');
  return aside + (all.length > most ? `${all.slice(0, most).join(' ')}…` : all.join(' '));
}

/** The first few of some texts in quotes, and the count of the rest. */
export const someOf = (texts: string[], most: number): Line => [
  ...texts.slice(0, most).flatMap((words, index) => [index > 0 && ', ', '"', { words }, '"']),
  texts.length > most && ` and ${texts.length - most} more`,
];

export const lineText = (line: Line, size: number = SIZES[0][0]) =>
  line.map((part) => (typeof part === 'object' ? shortened(part, size) : part || '')).join('');

function sectionAt({ lines = [], further = [], ...rest }: DraftSection, size: number, rows: number): Section {
  const shown = [...lines.slice(0, MOST_LINES), ...further.slice(0, rows)].map((line) => lineText(line, size));
  const left = lines.length + further.length - shown.length;
  return {
    ...rest,
    lines: left ? [...shown, `${shown.length ? 'and ' : ''}${left} more in: loopx goal report`] : shown,
  };
}

export const countWords = (text: string) => text.match(/\S+/g)?.length ?? 0;

/** The mark of a heading, of a list item or of a block counts as a word. */
const wordsIn = ({ title, lines, command }: Section) =>
  countWords([title, ...lines, command ?? ''].join(' ')) + 1 + lines.length + (command ? 2 : 0);

/** The sections that have something to say, as fully as `room` words allow. */
export function fitSections(drafts: DraftSection[], room: number): Section[] {
  const filled = drafts.filter(({ lines, further, command }) => lines?.length || further?.length || command);
  let sections: Section[] = [];
  for (const [size, rows] of SIZES) {
    sections = filled.map((draft) => sectionAt(draft, size, rows));
    if (sections.reduce((sum, section) => sum + wordsIn(section), 0) <= room) break;
  }
  return sections;
}
