import { invalid } from './errors.ts';

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters to keep off a terminal
const CONTROL = /[\u0000-\u0008\u000b-\u001f\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

/** Text that cannot steer a terminal or reorder what is shown. Line feeds and tabs stay. */
export const printable = (text: string) => text.replaceAll('\r\n', '\n').replace(CONTROL, '\ufffd');

let segmenter: Intl.Segmenter | undefined;

/** The characters as a reader counts them: a letter with its accents, or an emoji of several parts, is one. */
export function characters(text: string) {
  segmenter ??= new Intl.Segmenter();
  return segmenter.segment(text);
}

/** Text whose `length` is at most this. A longer one is cut between two characters and ends in an ellipsis. */
export function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  const most = length - 1;
  // The segmenter is slow to start, and text can always be cut before an ASCII character.
  const end = text.charCodeAt(most) < 0x80 ? most : characters(text.slice(0, length + 1)).containing(most)?.index;
  return `${text.slice(0, end ?? 0)}…`;
}

/** The same, but it is the start that is cut off. */
function clipStart(text: string, length: number): string {
  if (text.length <= length) return text;
  const cut = characters(text).containing(text.length - length);
  return `…${text.slice(cut ? cut.index + cut.segment.length : text.length)}`;
}

/** The same, but it is the middle that is left out. */
export function clipMiddle(text: string, length: number): string {
  if (text.length <= length) return text;
  const half = Math.floor(length / 2);
  return clip(text, half).slice(0, -1) + clipStart(text, length - half + 1);
}

/** The end of a program's output, where the cause of a failure is. No long line pushes out the line before it. */
export function lastWords(output: string, length: number): string {
  if (output.length <= length) return output;
  const lines = output.split('\n');
  const longest = Math.floor(length / Math.min(lines.length, 2)) - 1;
  return clipStart(lines.map((line) => clipMiddle(line, longest)).join('\n'), length);
}

/** Lists run this for each cell, and most text is plain already. */
export const oneLine = (text: string, length = 500) =>
  clip(/[^ -~]|^ | $| {2}/.test(text) ? printable(text.replace(/\s+/g, ' ').trim()) : text, length);

/** One word of a POSIX shell command that we print for somebody to run. */
export const shellWord = (text: string) =>
  /^[\w@%+=:,./-]+$/.test(text) ? text : `'${printable(text).replaceAll("'", `'\\''`)}'`;

export const plural = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;

export const listed = (items: string[], most = 5) =>
  items.slice(0, most).join(', ') + (items.length > most ? ` and ${items.length - most} more` : '');

/** Ids for a sentence. They are quoted, since an id such as `a` would otherwise read as a word. */
export const quotedIds = (ids: string[], most = 5) =>
  listed(
    ids.map((id) => `"${id}"`),
    most,
  );

/** Text that must say something, trimmed and with one kind of line ending. */
export function required(text: string | undefined, what: string): string {
  const trimmed = text?.replaceAll('\r\n', '\n').trim();
  if (!trimmed) throw invalid('invalid_input', `${what} must not be empty.`);
  return trimmed;
}
