import { invalid } from './errors.ts';

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters to keep off a terminal
const CONTROL = /[\u0000-\u0008\u000b-\u001f\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

/** Text that cannot steer a terminal or reorder what is shown. Line feeds and tabs stay. */
export const printable = (text: string) => text.replaceAll('\r\n', '\n').replace(CONTROL, '\ufffd');

export const clip = (text: string, length: number) =>
  text.length > length ? `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…` : text;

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
