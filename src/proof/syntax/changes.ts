/** What differs between two texts of a file. */

import { diffArrays } from 'diff';
import { parse } from './source.ts';
import { isReadable, overlapping, plainText, type Span } from './text.ts';
import { areSame, codeIn, type Token, tokensOf } from './tokens.ts';

/** A file as it was and as it is. A text is missing where the file does not exist. */
export interface ChangedFile {
  path: string;
  oldText?: string;
  newText?: string;
}

/** What one run of items in the old text became in the new. */
export interface Hunk {
  old: Span;
  now: Span;
}

/** Past this many added and removed items, all between the first and the last difference counts as one hunk. */
const MOST_DIFFERENCES = 1500;

/** The spans are indexes into the lists. */
function differences(old: string[], now: string[]): Hunk[] {
  let [head, tail] = [0, 0];
  const shortest = Math.min(old.length, now.length);
  while (head < shortest && old[head] === now[head]) head++;
  while (head + tail < shortest && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const [oldEnd, nowEnd] = [old.length - tail, now.length - tail];
  const parts = diffArrays(old.slice(head, oldEnd), now.slice(head, nowEnd), { maxEditLength: MOST_DIFFERENCES });
  if (!parts) return [{ old: { from: head, to: oldEnd }, now: { from: head, to: nowEnd } }];
  const hunks: Hunk[] = [];
  let [oldAt, nowAt] = [head, head];
  for (const { added, removed, count } of parts) {
    const [oldTo, nowTo] = [added ? oldAt : oldAt + count, removed ? nowAt : nowAt + count];
    const last = hunks.at(-1);
    if ((added || removed) && last?.old.to === oldAt && last.now.to === nowAt)
      [last.old.to, last.now.to] = [oldTo, nowTo];
    else if (added || removed) hunks.push({ old: { from: oldAt, to: oldTo }, now: { from: nowAt, to: nowTo } });
    [oldAt, nowAt] = [oldTo, nowTo];
  }
  return hunks;
}

function linesOf(text: string) {
  const lines = text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  let at = 0;
  const starts = [0, ...lines.map(({ length }) => (at += length))];
  return { lines, offsets: ({ from, to }: Span) => ({ from: starts[from] ?? at, to: starts[to] ?? at }) };
}

/** The runs of whole lines in which two plain texts differ. */
export function hunksOf(oldText: string, newText: string): Hunk[] {
  const [old, now] = [linesOf(oldText), linesOf(newText)];
  return differences(old.lines, now.lines).map((hunk) => ({ old: old.offsets(hunk.old), now: now.offsets(hunk.now) }));
}

/** The places in the new text where code is new, in order. Where some was only removed, it is the token before. */
export function changedPlaces(hunks: Hunk[], oldCode: Token[], newCode: Token[]): Span[] {
  const texts = (tokens: Token[]) => tokens.map(({ text }) => text);
  return hunks.flatMap((hunk) => {
    const [old, now] = [overlapping(oldCode, hunk.old), overlapping(newCode, hunk.now)];
    if (now.length === 0) return old.length ? { from: hunk.now.from - 1, to: hunk.now.from } : [];
    return differences(texts(old), texts(now))
      .flatMap(({ now: { from, to } }) => (from < to ? now.slice(from, to) : (now[Math.max(from - 1, 0)] ?? [])))
      .map(({ from, to }) => ({ from: Math.max(from, hunk.now.from), to: Math.min(to, hunk.now.to) }));
  });
}

const COMMENT_LINES: [path: RegExp, line: RegExp][] = [
  [/\.(c|h|cc|cpp|hpp|cs|java|kt|scala|swift|dart|php|zig|go|rs|[cm]?[jt]sx?)$/, /^\s*(\/\/|\/\*((?!\*\/).)*(\*\/)?$)/],
  [/\.(rb|sh|bash|zsh|pl|ex|exs|r|jl|ps1|py)$/, /^\s*#(?!!)/],
  [/\.(sql|lua|hs|elm)$/, /^\s*--/],
];

/** For a text that is not parsed: its lines, without those that are blank or plainly a comment. */
export function withoutLayout(path: string, text: string): string {
  const comment = COMMENT_LINES.find(([paths]) => paths.test(path))?.[1];
  const lines = text.split('\n').map((line) => line.trimEnd());
  return lines.filter((line) => line && !comment?.test(line)).join('\n');
}

/**
 * The most that a change touches: `layout` is comments, white space and formatting, `types` is annotations that
 * never run, and `tests` is Rust's inline tests. When in doubt it is `code`.
 */
export async function whatChanged(file: ChangedFile): Promise<'layout' | 'types' | 'tests' | 'code'> {
  const { path, oldText = '', newText = '' } = file;
  const [oldPlain, newPlain] = [plainText(oldText), plainText(newText)];
  if (oldPlain === newPlain) return 'layout';
  if (!isReadable(oldText) || !isReadable(newText)) return 'code';
  const [old, now] = [await parse(path, oldText), await parse(path, newText)];
  if (!old || !now) return withoutLayout(path, oldPlain) === withoutLayout(path, newPlain) ? 'layout' : 'code';
  const [before, after] = [tokensOf(old), tokensOf(now)];
  if (old.errors !== now.errors || !areSame(codeIn(before), codeIn(after))) return 'code';
  if (areSame(before, after)) return 'layout';
  return [...before, ...after].some(({ role }) => role === 'test') ? 'tests' : 'types';
}
