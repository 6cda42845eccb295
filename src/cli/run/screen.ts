import { messageOf } from '../../core/errors.ts';
import { oneLine, printable } from '../../core/text.ts';
import type { RunControl, RunView, SupervisorEvent } from '../../engine/supervisor/options.ts';
import { clipToWidth } from '../../render/width.ts';
import { isInForeground } from '../../system/foreground.ts';
import type { Invocation } from '../command.ts';
import { LineEditor } from './line-editor.ts';
import { eventLines, liveRows, parseAnswer } from './lines.ts';
import { LiveArea } from './live-area.ts';
import { withPersonFlag } from './person-flag.ts';

const REDRAW_MS = 500;

/** The last choice of a Gate whose work can be redirected. */
const INSTEAD = 'reject, and go on in another way: type the number, then what to do instead';

const STEER = /^\s*(?:\/?loopx\s+)?\/?steer(?::|\s|$)\s*(.*)$/is;

/** What follows the word "steer" in a line that starts with it. */
const steeringIn = (typed: string) => STEER.exec(typed)?.[1]?.trim();

interface Prompt {
  /** Tells one question from the next. */
  key: string;
  question: string;
  choices: string[];
  take(answer: { choice: string; note?: string }): void;
}

/**
 * Shows a run on standard error. Events are lines that stay. On a terminal, live rows are kept under them, and the
 * person can steer there, or type the answer to a question.
 */
export class RunScreen {
  private control?: RunControl;
  private ticking?: NodeJS.Timeout;
  private readonly area: LiveArea;
  /** Opened when the work starts, or else for the first question. */
  private editor?: LineEditor;
  private shownPrompt?: string;
  /** A question of the run itself, which comes before any Gate. */
  private asked?: Prompt;
  /** Gates whose answers are on their way. */
  private readonly answered = new Set<string>();

  constructor(
    private readonly call: Invocation,
    private readonly now: () => string,
    /** A person reads this, and has no terminal on which to confirm their acts. */
    private readonly needsPersonFlag = false,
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
    // Where the person can type, the prompt shows the whole question.
    const shown =
      event.kind === 'waiting' && this.isLive && this.call.io.keyboard ? { ...event, question: undefined } : event;
    this.area.print(`${time} ${eventLines(this.needsPersonFlag ? withPersonFlag(shown) : shown, this.call.paint)}`);
    this.draw();
  }

  start(control: RunControl, mayReadKeys = isInForeground) {
    this.control = control;
    if (this.isLive && mayReadKeys()) this.openEditor();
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

  private openEditor() {
    const { io } = this.call;
    if (!io.keyboard) return;
    this.editor ??= new LineEditor(io, io.keyboard(), {
      onLine: (line) => this.submit(line),
      onChange: () => this.draw(),
    });
  }

  private showError(error: unknown) {
    this.area.print(this.call.paint.red(printable(messageOf(error))));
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
        this.showError(error);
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
      this.openEditor();
      // What was typed before a question must not answer it. Steering answers nothing, so it stays.
      if (steeringIn(this.editor?.line ?? '') === undefined) this.editor?.clear();
    }
    this.shownPrompt = prompt?.key;
    const label = this.asked
      ? 'Your answer: '
      : prompt
        ? 'Your answer, and a note if you like: '
        : 'To change course, type "steer" and what you want: ';
    this.area.draw((columns) => [
      ...(view ? liveRows(view) : []).map((row) => paint.dim(clipToWidth(row, columns))),
      ...(((prompt ?? view) && this.editor?.rows(label, columns)) ?? []),
    ]);
  }

  /** With several Goals, the first word names one. The words are printed first, so that a refusal loses none of them. */
  private steer(typed: string) {
    const open = this.control?.view().goals.filter(({ status }) => status !== 'closed') ?? [];
    const [, word = '', rest = ''] = /^([^\s:]*):?\s*(.*)$/s.exec(typed) ?? [];
    const goal = open.length === 1 ? open[0] : open.find(({ goal_id }) => goal_id === word.toLowerCase());
    if (!goal) {
      const ids = open.map(({ goal_id }) => goal_id).join(', ');
      return this.area.print(ids ? `After "steer", name one of the Goals: ${ids}` : 'No Goal is open.');
    }
    this.area.print(`> steer ${printable(typed)}`);
    this.editor?.clear();
    this.control?.steer({ goal_id: goal.goal_id, text: open.length === 1 ? typed : rest }).then(
      () => this.show({ kind: 'notice', text: `Goal "${goal.goal_id}" has your request. A planner reads it next.` }),
      (error: unknown) => this.showError(error),
    );
  }

  private submit(line: string) {
    const prompt = this.prompt(this.view());
    const steering = steeringIn(line);
    if (steering !== undefined && !(prompt && parseAnswer(line, prompt.choices))) return this.steer(steering);
    if (!prompt && line.trim()) this.area.print('No question is open. To change course, start the line with "steer".');
    // A line that was typed for one question must not answer the next.
    if (!prompt || prompt.key !== this.shownPrompt) return;
    const answer = parseAnswer(line, prompt.choices);
    this.area.print(answer ? `> ${oneLine(line)}` : `Start with a number from 1 to ${prompt.choices.length}.`);
    if (!answer) return;
    this.editor?.clear();
    prompt.take(answer);
  }
}
