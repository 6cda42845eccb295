import { createInterface, emitKeypressEvents, type Interface, type Key } from 'node:readline';
import { PassThrough } from 'node:stream';
import type { ReadStream } from 'node:tty';
import wrapAnsi from 'wrap-ansi';
import { characters, printable } from '../../core/text.ts';
import type { Io } from '../command.ts';

/** Asks the terminal to mark where pasted text starts and ends, and hides its cursor, since we draw our own. */
const EDITING = { on: '\x1b[?2004h\x1b[?25l', off: '\x1b[?2004l\x1b[?25h' };

const inverse = (text: string) => `\x1b[7m${text}\x1b[27m`;

interface Listeners {
  /** Enter was pressed. The line stays until `clear`, so that a mistake in it can be corrected. */
  onLine(line: string): void;
  onChange(): void;
}

/** A line that the person types. Node's readline does the editing, and the caller draws the `rows`. */
export class LineEditor {
  private readonly readline: Interface;
  private readonly releaseTerminal?: () => void;
  private isPasting = false;
  private change?: NodeJS.Immediate;

  constructor(
    io: Io,
    keyboard: ReadStream,
    private readonly listeners: Listeners,
  ) {
    if (!io.screen) {
      // A terminal that cannot move its cursor edits and shows the line by itself.
      this.readline = createInterface({ input: keyboard, terminal: false });
      this.readline.on('line', listeners.onLine);
      return;
    }
    this.readline = createInterface({ input: new PassThrough(), terminal: true });
    const onKey = (text: string | undefined, key: Key) => this.press(text, key);
    const restore = () => io.err(EDITING.off);
    emitKeypressEvents(keyboard);
    keyboard.setRawMode(true).on('keypress', onKey).resume();
    io.err(EDITING.on);
    process.on('exit', restore);
    this.releaseTerminal = () => {
      keyboard.off('keypress', onKey).setRawMode(false).pause();
      process.off('exit', restore);
      restore();
    };
  }

  get line(): string {
    return this.readline.line ?? '';
  }

  /** The label and the line with its cursor, broken into rows. */
  rows(label: string, columns: number): string[] {
    const { line, cursor } = this.readline;
    const { index = line.length, segment = ' ' } = characters(line).containing(cursor) ?? {};
    const text = `${label}${line.slice(0, index)}${inverse(segment)}${line.slice(index + segment.length)}`;
    return wrapAnsi(text, columns, { hard: true, wordWrap: false, trim: false }).split('\n');
  }

  clear() {
    if (!this.readline.terminal) return;
    for (const name of ['u', 'k']) this.readline.write('', { ctrl: true, name });
  }

  close() {
    clearImmediate(this.change);
    this.readline.close();
    this.releaseTerminal?.();
  }

  private press(text: string | undefined, key: Key) {
    const { name = '', ctrl } = key;
    // In raw mode the terminal no longer turns Ctrl-C into a signal.
    if (ctrl && name === 'c') process.emit('SIGINT', 'SIGINT');
    else if (name === 'paste-start' || name === 'paste-end') this.isPasting = name === 'paste-start';
    else if (this.isPasting) this.insert(text);
    else if (name === 'return' || name === 'enter') this.listeners.onLine(this.readline.line);
    else if (text && !ctrl && !key.meta && name !== 'backspace') this.insert(text);
    // Readline would close at Ctrl-D on an empty line, and at Ctrl-Z suspend a run whose agents go on.
    else if (!(ctrl && (name === 'z' || (name === 'd' && !this.readline.line)))) this.readline.write('', key);
    // Keys that arrive together are drawn once.
    clearImmediate(this.change);
    this.change = setImmediate(this.listeners.onChange);
  }

  private insert(text = '') {
    this.readline.write(printable(text.replace(/[\t\r\n]/g, ' ')));
  }
}
