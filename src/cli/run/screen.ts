import { messageOf } from '../../core/errors.ts';
import { clip, oneLine, printable } from '../../core/text.ts';
import type { RunControl, RunView, SupervisorEvent } from '../../engine/supervisor/options.ts';
import type { Invocation } from '../command.ts';
import { eventLines, liveRows, parseAnswer } from './lines.ts';

const REDRAW_MS = 500;

interface Prompt {
  /** Tells one question from the next. */
  key: string;
  question: string;
  choices: string[];
  take(answer: { choice: string; note?: string }): void;
}

/**
 * Shows a run on standard error. Events are lines that stay. On a terminal, live rows are kept under them, and the
 * person can type the answer to a question there.
 */
export class RunScreen {
  private control?: RunControl;
  private ticking?: NodeJS.Timeout;
  private stopKeys?: () => void;
  private drawnRows = 0;
  private typed = '';
  private shownPrompt?: string;
  /** A question of the run itself, which comes before any Gate. */
  private asked?: Prompt;
  /** Gates whose answers are on their way. */
  private readonly answered = new Set<string>();

  constructor(
    private readonly call: Invocation,
    private readonly now: () => string,
  ) {}

  private get isLive() {
    return !!this.call.io.screen && this.call.io.env.TERM !== 'dumb';
  }

  show(event: SupervisorEvent) {
    const time = this.call.paint.dim(
      this.isLive ? new Date(this.now()).toTimeString().slice(0, 8) : `${this.now().slice(0, 19)}Z`,
    );
    this.print(`${time} ${eventLines(event, this.call.paint)}`);
    this.draw();
  }

  start(control: RunControl) {
    this.control = control;
    if (this.isLive) this.ticking = setInterval(() => this.draw(), REDRAW_MS).unref();
  }

  ask(question: string, choices: string[]): Promise<string | undefined> {
    return new Promise((resolve) => {
      const settle = (choice?: string) => {
        this.asked = undefined;
        resolve(choice);
      };
      this.call.io.signal?.addEventListener('abort', () => settle(), { once: true });
      this.asked = { key: question, question, choices, take: ({ choice }) => settle(choice) };
      this.draw();
    });
  }

  stop() {
    clearInterval(this.ticking);
    this.stopKeys?.();
    this.erase();
    this.control = this.asked = this.stopKeys = undefined;
  }

  private erase() {
    if (this.drawnRows) this.call.io.err(`\r${'\x1b[A'.repeat(this.drawnRows - 1)}\x1b[J`);
    this.drawnRows = 0;
  }

  private print(text: string) {
    this.erase();
    this.call.io.err(`${text}\n`);
  }

  private prompt(view: RunView | undefined): Prompt | undefined {
    const gate = view?.gates.find(({ goal_id, id }) => !this.answered.has(`${goal_id} ${id}`));
    if (this.asked || !gate || !this.call.io.readKeys) return this.asked;
    const { goal_id, id, question, choices } = gate;
    const key = `${goal_id} ${id}`;
    const take: Prompt['take'] = (answer) => {
      this.answered.add(key);
      this.control?.answer({ goal_id, id, ...answer }).catch((error: unknown) => {
        this.answered.delete(key);
        this.print(this.call.paint.red(printable(messageOf(error))));
      });
    };
    return { key, question: `Gate ${id}: ${question}`, choices, take };
  }

  private draw() {
    const { io, paint } = this.call;
    const view = this.isLive ? this.control?.view() : undefined;
    const prompt = this.prompt(view);
    if (prompt && prompt.key !== this.shownPrompt) {
      const choices = prompt.choices.map((choice, index) => `  ${index + 1}. ${oneLine(choice)}`);
      this.print(['', paint.bold(printable(prompt.question)), ...choices].join('\n'));
      this.typed = '';
      this.stopKeys ??= io.readKeys?.((keys) => this.onKeys(keys));
    }
    this.shownPrompt = prompt?.key;
    if (!view && !prompt) return this.erase();
    const { columns, rows } = io.screen?.() ?? { columns: 80, rows: 24 };
    const live = (view ? liveRows(view) : []).slice(-(rows - 2)).map((row) => paint.dim(clip(row, columns - 1)));
    const label = this.asked ? 'Your answer: ' : 'Your answer, and a note if you like: ';
    const lines = [...live, ...(prompt ? [`${label}${this.typed}`.slice(-(columns - 1))] : [])];
    this.erase();
    // Wrapping is off while the rows are written, so that each takes one line however wide its characters are.
    io.err(`\x1b[?7l${lines.join('\n')}\x1b[?7h`);
    this.drawnRows = lines.length;
  }

  private onKeys(keys: string) {
    for (const key of keys.startsWith('\x1b') ? [] : keys) {
      const prompt = this.prompt(this.control?.view());
      if (!prompt || prompt.key !== this.shownPrompt) continue;
      if (key === '\r' || key === '\n') this.submit(prompt);
      else if (key === '\x7f' || key === '\b') this.typed = [...this.typed].slice(0, -1).join('');
      else if (key >= ' ') this.typed += printable(key);
    }
    this.draw();
  }

  private submit({ choices, take }: Prompt) {
    const answer = parseAnswer(this.typed, choices);
    this.print(answer ? `> ${oneLine(this.typed)}` : `Start with a number from 1 to ${choices.length}.`);
    this.typed = '';
    if (answer) take(answer);
  }
}
