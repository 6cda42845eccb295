import type { Usage } from '../../core/limits/usage.ts';
import type { TurnRequest } from './types.ts';

const MOST_DENIALS = 20;
const LONGEST_MESSAGE = 64_000;
/** A host may add a hint or a count of tokens after its last words, and a script that wraps it a line of its own. */
const FINAL_LINES = 3;

export interface HostFailure {
  message?: string;
  /** The host marked it as a usage limit, whatever its words. */
  isLimit?: boolean;
  reachedMaxCost?: boolean;
}

const isAmount = (value: unknown): value is number => Number.isFinite(value) && (value as number) >= 0;

/** The sum of those figures that a host reported, if it reported any. */
export function total(...figures: unknown[]): number | undefined {
  const known = figures.filter(isAmount);
  return known.length ? known.reduce((sum, figure) => sum + figure) : undefined;
}

/** Adds a line to a list of which only the last `count` matter. It is cut seldom, since an agent may print millions. */
export function keepLast(lines: string[], line: string, count: number) {
  if (lines.push(line) > count + 100) lines.splice(0, 100);
}

/** A tool call in a few words, such as "Bash: npm test". */
export function describeTool(name: string | undefined, input: Record<string, unknown> = {}): string {
  const subject = [input.command, input.file_path, input.filePath, input.path, input.url].find(Boolean);
  return typeof subject === 'string' ? `${name}: ${subject}` : (name ?? 'a tool');
}

/** What a host has said so far about one turn. The readers of its output fill it in. */
export class HostReport {
  /** `waiting` means that the host met a usage limit, and means to try again by itself. */
  state: 'working' | 'waiting' | 'finished' = 'working';
  lastMessage?: string;
  /** The host's id for the conversation. */
  conversation?: string;
  /** What the host's figures include of the conversation's earlier runs. */
  countedEarlier: Usage = {};
  model?: string;
  /** Whether a subscription covers every model call so far. Unset until the host says. */
  isOnSubscription?: boolean;
  hasUsedTools = false;
  failure?: HostFailure;
  /** What the host's log says of the failure. */
  cause?: string;
  /** When the usage limit that the host last met resets, in milliseconds. */
  limitResetsAt?: number;
  readonly denied = new Set<string>();
  private lines: string[] = [];
  private messageIsOpen = false;
  private readonly bills = new Map<unknown, Usage>();
  private readonly tools = new Map<unknown, string>();
  private readonly onProgress: TurnRequest['onProgress'];

  constructor(onProgress?: TurnRequest['onProgress']) {
    this.onProgress = onProgress;
  }

  /** The model has answered, so any earlier failure or ending is past. */
  working(line?: string) {
    this.state = 'working';
    this.failure = undefined;
    this.lines = [];
    if (line) this.onProgress?.({ line });
  }

  message(text: string | undefined) {
    this.endMessage();
    if (typeof text !== 'string' || !text.trim()) return;
    this.lastMessage = text.slice(0, LONGEST_MESSAGE);
    const lines = text.trim().split('\n');
    this.working(lines.at(-1));
    this.printed(lines);
  }

  printed(lines: string[]) {
    for (const line of lines) this.printedLine(line);
  }

  /** Returns whether the line counts. Blank and indented ones, such as those of a stack trace, do not. */
  printedLine(line: string): boolean {
    const counts = /^[^\s{}]/.test(line);
    if (counts) keepLast(this.lines, line, FINAL_LINES);
    return counts;
  }

  /** The lines on which the output ends so far, whether they were printed plainly or came in a message. */
  get finalLines(): string[] {
    return this.lines.slice(-FINAL_LINES);
  }

  /** A piece of a message that comes in pieces. A tool call ends that message. */
  messagePart(text: string) {
    const message = ((this.messageIsOpen ? this.lastMessage : '') + text).slice(0, LONGEST_MESSAGE);
    this.message(message);
    this.messageIsOpen = message.trim() !== '';
  }

  endMessage() {
    this.messageIsOpen = false;
  }

  toolCall(description: string, id?: string) {
    this.endMessage();
    this.hasUsedTools = true;
    if (id) this.tools.set(id, description.slice(0, 1000));
    this.working(description);
  }

  deny(description: string) {
    if (this.denied.size < MOST_DENIALS) this.denied.add(description);
  }

  denyToolCall(id: string | undefined) {
    this.deny(this.tools.get(id) ?? 'a tool');
  }

  /** Adds to the usage. A running total has a `key`, and replaces the earlier one with that key. */
  bill(usage: Usage, key: unknown = this.bills.size) {
    // Hosts give a cost of zero for a model whose price they do not know.
    const isUnpriced = usage.cost_usd === 0 && !!total(usage.input_tokens, usage.output_tokens);
    this.bills.set(key, isUnpriced ? { ...usage, cost_usd: undefined } : usage);
    if (usage.cost_usd) this.onProgress?.({ cost_usd: this.usage.cost_usd });
  }

  /** What this run has used. A host whose figures are below the earlier ones has begun to count anew. */
  get usage(): Usage {
    const { reported, countedEarlier } = this;
    const own = (field: keyof Usage) => {
      const figure = reported[field];
      return figure === undefined ? undefined : Number((figure - (countedEarlier[field] ?? 0)).toFixed(8));
    };
    const usage = { cost_usd: own('cost_usd'), input_tokens: own('input_tokens'), output_tokens: own('output_tokens') };
    return Object.values(usage).some((figure = 0) => figure < 0) ? reported : usage;
  }

  /** The figures as the host gave them. */
  get reported(): Usage {
    const sum = (field: keyof Usage) => total(...[...this.bills.values()].map((bill) => bill[field]));
    const cost = sum('cost_usd');
    return {
      cost_usd: cost && Number(cost.toFixed(8)),
      input_tokens: sum('input_tokens'),
      output_tokens: sum('output_tokens'),
    };
  }

  /** The host has given its final result. */
  finish(failure = this.failure) {
    this.state = 'finished';
    this.failure = failure;
  }

  waitAtLimit(message: string) {
    this.state = 'waiting';
    this.failure = { message, isLimit: true };
  }
}
