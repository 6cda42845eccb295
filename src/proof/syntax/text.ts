/** A file's text as the rest of this folder reads it: with no byte-order mark, and with `\n` between its lines. */

/** A longer file is not parsed. */
export const LONGEST_PARSED = 500_000;

/** A longer file is not read at all. */
export const LONGEST_READ = 2_000_000;

/** Offsets into a plain text. `to` is the first one that is left out. */
export interface Span {
  from: number;
  to: number;
}

export interface Edit extends Span {
  text: string;
}

export const overlaps = (a: Span, b: Span) => a.from < b.to && b.from < a.to;

export const contains = (outer: Span, inner: Span) => outer.from <= inner.from && inner.to <= outer.to;

export const isReadable = (text: string) => text.length <= LONGEST_READ && !text.includes('\0');

export const plainText = (text: string) => text.replace(/^\ufeff/, '').replaceAll('\r\n', '\n');

/** A plain text with the byte-order mark and the line ends of `original`. */
export const writtenLike = (original: string, plain: string) =>
  (original.startsWith('\ufeff') ? '\ufeff' : '') +
  (/^[^\n]*\r\n/.test(original) ? plain.replaceAll('\n', '\r\n') : plain);

export function withEdits(text: string, edits: Edit[]): string {
  let [result, at] = ['', 0];
  for (const edit of edits.toSorted((a, b) => a.from - b.from || a.to - b.to)) {
    if (edit.from < at) throw new RangeError('Edits that overlap cannot be applied together.');
    result += text.slice(at, edit.from) + edit.text;
    at = edit.to;
  }
  return result + text.slice(at);
}

/** The index of the first item that passes, in a list where all that pass come last. */
export function firstIndex<T>(items: T[], passes: (item: T) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle] as T)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Those of some sorted spans that overlap `span`. */
export const overlapping = <T extends Span>(sorted: T[], span: Span) =>
  sorted.slice(
    firstIndex(sorted, ({ to }) => to > span.from),
    firstIndex(sorted, ({ from }) => from >= span.to),
  );

/** Gives the line, counted from 1, that holds an offset. */
export function lineFinder(text: string): (offset: number) => number {
  const ends = Array.from(text.matchAll(/\n/g), ({ index }) => index);
  return (offset) => firstIndex(ends, (end) => end >= offset) + 1;
}
