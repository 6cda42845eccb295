import type { Session } from '../../app/session/session.ts';
import type { Draft } from '../../core/draft.ts';
import { type ErrorCode, kindOf } from '../../core/error-codes.ts';
import { LoopxError } from '../../core/errors.ts';
import { eventSentence } from '../../core/events/events.ts';
import type { ForgeName } from '../../core/forge.ts';
import type { GoalState, Receipt } from '../../core/model.ts';
import { settle } from '../../core/settle.ts';
import { draftOf } from '../../store/store.ts';
import { postersOf } from '../comments/markers.ts';

export interface SyncFailure {
  /** The issue or pull request that it concerns. */
  thread?: number;
  code: ErrorCode;
  message: string;
}

/** The error, if the rest of the sync can go on after it. */
export function rethrowIfFatal(error: unknown): LoopxError {
  if (error instanceof LoopxError && kindOf(error).stops !== 'forge') return error;
  throw error;
}

/** One sync's hold on the state, and its account of what happened. A dry run changes only its own copy. */
export class SyncState {
  tx!: Draft;
  receipt!: (opId: string) => Receipt | undefined;
  /** What changed in the state, in words. */
  readonly recorded: string[] = [];
  readonly warnings = new Set<string>();
  problems: SyncFailure[] = [];
  readonly session: Session;

  /** The state is not read until `refresh`. */
  constructor(
    session: Session,
    readonly forge: ForgeName,
    readonly dry = false,
  ) {
    this.session = session.with({ op_id: undefined, actor: { kind: 'ci', id: forge } });
  }

  private async load(revision: string) {
    const { store } = this.session;
    const history = await store.history(revision);
    this.tx = draftOf(await store.snapshot(revision), history, this.session.context());
    this.receipt = (opId) => history.receipt(opId);
    settle(this.tx);
    this.tx.events.length = 0;
  }

  async refresh() {
    if (!this.dry || !this.tx) await this.load(await this.session.store.head());
  }

  get openGoals(): GoalState[] {
    return [...this.tx.state.goals.values()].filter(({ goal }) => goal.status !== 'closed');
  }

  get settings() {
    return this.tx.state.settings[this.forge];
  }

  get posters(): string[] {
    return postersOf(this.settings?.posters);
  }

  /** Tries a rule on the copy at hand, and writes to the state branch only if the rule emitted an event. */
  async apply<R extends object>(verb: string, rule: (tx: Draft) => R, session = this.session): Promise<R> {
    const { tx } = this;
    tx.actAs(session.context().actor);
    const result = rule(tx);
    if (tx.events.length > 0 || tx.observed.size > 0) settle(tx);
    if (tx.events.length === 0) return result;
    const events = tx.events.splice(0).map(eventSentence);
    if (this.dry) {
      this.recorded.push(...events);
      return result;
    }
    try {
      const written = await session.write(`${this.forge} ${verb}`, null, rule);
      if (written.changed) this.recorded.push(...events);
      return written;
    } finally {
      await this.load(await session.store.head({ offline: true }));
    }
  }

  /** Lets the rest go on when one thread fails. */
  async recordingFailure<T>(thread: number | undefined, work: () => Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      const { code, message } = rethrowIfFatal(error);
      this.problems.push({ thread, code, message });
      return undefined;
    }
  }
}
