import { messageOf } from '../../core/errors.ts';
import { oneLine, printable } from '../../core/text.ts';
import type { RunControl, RunView, SupervisorEvent } from '../../engine/supervisor/options.ts';
import { clipToWidth } from '../../render/width.ts';
import type { Invocation } from '../command.ts';
import { LineEditor } from './line-editor.ts';
import { eventLines, liveRows, parseAnswer } from './lines.ts';
import { LiveArea } from './live-area.ts';

const REDRAW_MS = 500;

/** The last choice of a Gate whose work can be redirected. */
const INSTEAD = 'reject, and go on in another way: type the number, then what to do instead';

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
  private readonly area: LiveArea;
  /** Opened for the first question. It stays open, so that what is typed between questions is dropped. */
  private editor?: LineEditor;
  private shownPrompt?: string;
  /** A question of the run itself, which comes before any Gate. */
  private asked?: Prompt;
  /** Gates whose answers are on their way. */
  private readonly answered = new Set<string>();

  constructor(
    private readonly call: Invocation,
    private readonly now: () => string,
  ) {
    this.area = new LiveArea(call.io);
  }

  private get isLive() {
    return !!this.call.io.screen;
  }

  show(event: SupervisorEvent) {
    const time = this.call.paint.dim(
      this.isLive ? new Date(this.now()).toTimeString().slice(0, 8) : `${this.now().slice(0, 19)}Z`,
    );
    this.area.print(`${time} ${eventLines(event, this.call.paint)}`);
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
    this.area.erase();
    this.editor?.close();
    this.control = this.asked = this.editor = undefined;
  }

  private view() {
    return this.isLive ? this.control?.view() : undefined;
  }

  private prompt(view: RunView | undefined): Prompt | undefined {
    const gate = view?.gates.find(({ goal_id, id }) => !this.answered.has(`${goal_id} ${id}`));
    if (this.asked || !gate || !this.call.io.keyboard) return this.asked;
    const { goal_id, id, question } = gate;
    const choices = gate.takes_instead ? [...gate.choices, INSTEAD] : gate.choices;
    const key = `${goal_id} ${id}`;
    const take: Prompt['take'] = (typed) => {
      const answer = typed.choice === INSTEAD ? { choice: 'reject', instead: typed.note ?? '' } : typed;
      this.answered.add(key);
      this.control?.answer({ goal_id, id, ...answer }).catch((error: unknown) => {
        this.answered.delete(key);
        this.area.print(this.call.paint.red(printable(messageOf(error))));
      });
    };
    return { key, question: `Gate ${id}: ${question}`, choices, take };
  }

  private draw() {
    const { io, paint } = this.call;
    const view = this.view();
    const prompt = this.prompt(view);
    if (prompt && io.keyboard && prompt.key !== this.shownPrompt) {
      const choices = prompt.choices.map((choice, index) => `  ${index + 1}. ${oneLine(choice)}`);
      this.area.print(['', paint.bold(printable(prompt.question)), ...choices].join('\n'));
      this.editor ??= new LineEditor(io, io.keyboard(), {
        onLine: (line) => this.submit(line),
        onChange: () => this.draw(),
      });
      this.editor.clear();
    }
    this.shownPrompt = prompt?.key;
    const label = this.asked ? 'Your answer: ' : 'Your answer, and a note if you like: ';
    this.area.draw((columns) => [
      ...(view ? liveRows(view) : []).map((row) => paint.dim(clipToWidth(row, columns))),
      ...((prompt && this.editor?.rows(label, columns)) ?? []),
    ]);
  }

  private submit(line: string) {
    const prompt = this.prompt(this.view());
    // A line that was typed for one question must not answer the next.
    if (!prompt || prompt.key !== this.shownPrompt) return;
    const answer = parseAnswer(line, prompt.choices);
    this.area.print(answer ? `> ${oneLine(line)}` : `Start with a number from 1 to ${prompt.choices.length}.`);
    if (!answer) return;
    this.editor?.clear();
    prompt.take(answer);
  }
}
