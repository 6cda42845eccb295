import escapes from 'ansi-escapes';
import type { Io } from '../command.ts';

/** The library has no names for these. */
const WRAPPING = { off: '\x1b[?7l', on: '\x1b[?7h' };

/** It erases from the next line on, since tmux moves a screen that is erased from its very top into the scrollback. */
const ERASE = `\r${escapes.eraseEndLine}\n${escapes.eraseDown}${escapes.cursorUp()}`;

/**
 * Rows on standard error that are drawn again and again, under the lines that stay.
 *
 * The cursor rests on an empty line above the rows, and everything below it is erased for each drawing. Counting rows
 * upward from the end would go wrong once the terminal is made narrower and breaks them into more lines.
 */
export class LiveArea {
  private isDrawn = false;

  constructor(private readonly io: Io) {}

  /** `rowsFor` gives rows of at most so many columns. Where they do not fit the terminal's height, the last ones are shown. */
  draw(rowsFor: (columns: number) => string[]) {
    const size = this.io.screen?.();
    if (!size) return;
    // The last column is left free, since some terminals move on to the next line once it is written.
    const rows = rowsFor(Math.max(1, size.columns - 1));
    const shown = rows.slice(Math.max(0, rows.length - (size.rows - 1)));
    if (shown.length === 0) return this.erase();
    // With wrapping off, a row stays one line even where the terminal draws a character wider than Unicode says.
    const body = `${WRAPPING.off}\n${shown.join('\n')}${WRAPPING.on}`;
    this.io.err(`${ERASE}${body}\r${escapes.cursorUp(shown.length)}`);
    this.isDrawn = true;
  }

  /** Prints lines that stay. The rows are gone until the next drawing. */
  print(text: string) {
    this.erase();
    this.io.err(`${text}\n`);
  }

  erase() {
    if (this.isDrawn) this.io.err(ERASE);
    this.isDrawn = false;
  }
}
