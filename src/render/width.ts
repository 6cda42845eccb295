/** Text as a terminal shows it: a Chinese character or an emoji takes two columns, and a combining accent none. */

import { characters, oneLine } from '../core/text.ts';

/** Latin letters, and the lines and marks that `status` draws, take one column each. */
const NARROW = /^[ -~\u00a0-\u00ac\u00ae-\u02ff\u2500-\u25fc…→✓]*$/;

let library: typeof import('fast-string-width') | undefined;

/** The number of columns that one line takes. */
export function widthOf(text: string): number {
  if (NARROW.test(text)) return text.length;
  // Its Unicode tables load only for text that needs them, since agents run short commands on every turn.
  library ??= require('fast-string-width') as typeof import('fast-string-width');
  // It would count each part of a decomposed Korean syllable.
  return library.default(text.normalize());
}

/** One line in at most this many columns. A longer one is cut between two characters and ends in an ellipsis. */
export function clipToWidth(line: string, columns: number): string {
  if (widthOf(line) <= columns) return line;
  if (NARROW.test(line)) return `${line.slice(0, columns - 1)}…`;
  let used = 0;
  for (const { segment, index } of characters(line)) {
    used += widthOf(segment);
    if (used >= columns) return `${line.slice(0, index)}…`;
  }
  return line;
}

/** Any text as a table's cell of at most this many columns. */
export const cell = (text: string, columns: number) => clipToWidth(oneLine(text), columns);
