import { blocksWrites, type ErrorCode, kindOf } from './error-codes.ts';

/** The process exit codes. They are part of the command line's contract. */
export const EXIT = { ok: 0, bug: 1, input: 2, refused: 3, unreachable: 4, unknown: 5, idle: 10 } as const;

export interface ErrorOptions {
  /** Commands that get the reader past the error, best first. */
  next?: string[];
  /** Bad input unless stated. */
  exit?: number;
  /** What a program should do about it, such as `select_goal`. */
  action?: string;
  /** Further fields for the JSON form, such as `file` and `line`. */
  facts?: Record<string, unknown>;
}

/** Every failure that the product expects. Front ends render it; nothing else prints. */
export class LoopxError extends Error {
  override readonly name = 'LoopxError';
  readonly code: ErrorCode;
  readonly exit: number;
  readonly next: string[];
  readonly action?: string;
  readonly facts: Record<string, unknown>;

  constructor(code: ErrorCode, message: string, options: ErrorOptions = {}) {
    super(message);
    this.code = code;
    this.exit = options.exit ?? EXIT.input;
    this.next = options.next ?? [];
    this.action = options.action;
    this.facts = options.facts ?? {};
  }

  toJSON() {
    return { code: this.code, message: this.message, action: this.action, next: this.next, ...this.facts };
  }
}

/** The request cannot be understood, or names something that does not exist. */
export const invalid = (code: ErrorCode, message: string, ...next: string[]) => new LoopxError(code, message, { next });

/** The request is well formed, and a rule forbids it. */
export const refused = (code: ErrorCode, message: string, ...next: string[]) =>
  new LoopxError(code, message, { next, exit: EXIT.refused });

/** The state or the forge could not be reached or written, and no person has damaged it. */
export const isOutage = (error: unknown): error is LoopxError & { exit: 4 | 5 } =>
  error instanceof LoopxError && blocksWrites(error) && kindOf(error).fault !== 'person';

/** The forge could not be asked, as opposed to having refused. */
export const isForgeOutage = (error: LoopxError) =>
  (kindOf(error).fault === 'forge' && kindOf(error).retry === 'later') || Number(error.facts.status) >= 500;

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
