import { setTimeout as delay } from 'node:timers/promises';
import { findMerges, type Merges } from '../app/goal/merged.ts';
import { listProposals, type Review } from '../app/proposal/review.ts';
import type { Session } from '../app/session/session.ts';
import { messageOf } from '../core/errors.ts';
import { same } from '../core/model.ts';
import { redacted } from '../core/secrets.ts';
import { type Reading, readOverview } from '../reports/reading.ts';
import { Transitions } from '../reports/transitions.ts';
import { proposalVersion } from '../reports/versions.ts';
import type { BoardState } from './view.ts';

export interface Pace {
  /** How long one answer of the state's authority serves. A remote is spared more than a local branch. */
  freshMs: number;
  /** How long a page waits for a new answer before it is given the last one. */
  patienceMs: number;
  /** An answer older than this is shown with a warning. */
  staleMs: number;
  /** Leases and ages move with the clock, so the same revision is read again after this long. */
  rereadMs: number;
}

const PACE: Pace = { freshMs: 5000, patienceMs: 1500, staleMs: 20_000, rereadMs: 10_000 };
const LOCAL_FRESH_MS = 1000;

/**
 * Keeps the board's copy of the state, and notes when that may be out of date. It asks the remote only while a page
 * asks, and once for all pages, so a board that nobody looks at costs the remote nothing.
 */
export class BoardReader {
  private readonly pace: Pace;
  private readonly transitions: Transitions;
  private proposalsAtRevision: { revision: string; proposals: Review[] } = { revision: '', proposals: [] };
  private merges: Merges = [];
  private lastRefresh?: { at: string; ms: number };
  private failure?: string;
  private pendingRefresh?: Promise<void>;
  private askedMs = 0;
  private latest?: { revision: string; ms: number; reading: Promise<Reading> };

  constructor(
    private readonly session: Session,
    pace: Partial<Pace> = {},
  ) {
    this.pace = { ...PACE, ...(!session.store.authority.remote && { freshMs: LOCAL_FRESH_MS }), ...pace };
    this.transitions = new Transitions(session);
  }

  /** Asks the state's authority for its head. Where that fails, the last head that this clone saw stands in. */
  async refresh() {
    await this.pendingRefresh?.catch(() => undefined);
    this.pendingRefresh ??= this.ask().finally(() => {
      this.pendingRefresh = undefined;
      this.askedMs = Date.now();
    });
    return this.pendingRefresh;
  }

  /** The next read asks the authority, however fresh its last answer is. */
  askSoon() {
    this.askedMs = 0;
  }

  private async ask() {
    const { session } = this;
    const began = { at: session.now(), ms: Date.now() };
    try {
      this.proposalsAtRevision = await listProposals(session);
      await this.lookForMerges();
      const isOffline = session.options.offline && session.store.authority.remote;
      this.failure = isOffline ? 'The board was started with --offline.' : undefined;
      if (!isOffline) this.lastRefresh = began;
    } catch (error) {
      this.failure = redacted(messageOf(error));
      this.proposalsAtRevision = await listProposals(session.with({ offline: true })).catch(() =>
        Promise.reject(error),
      );
    }
  }

  /** A merge moves no state while no runner is up. */
  private async lookForMerges() {
    const merges = await findMerges(this.session, this.proposalsAtRevision.revision);
    if (!same(merges, this.merges)) this.latest = undefined;
    this.merges = merges;
  }

  private doubt(): BoardState['doubt'] {
    const isStale = Date.now() - (this.lastRefresh?.ms ?? 0) > this.pace.staleMs;
    const cause = this.failure ?? (isStale ? 'The board is still waiting for the remote to answer.' : undefined);
    return cause === undefined ? undefined : { cause, confirmed_at: this.lastRefresh?.at };
  }

  async read(): Promise<{ state: BoardState; reading: Reading }> {
    const { freshMs, patienceMs, rereadMs } = this.pace;
    if (!this.pendingRefresh && Date.now() - this.askedMs >= freshMs)
      await Promise.race([this.refresh(), delay(patienceMs, undefined, { ref: false })]);
    const [{ revision, proposals }, doubt] = [this.proposalsAtRevision, this.doubt()];
    if (this.latest?.revision !== revision || Date.now() - this.latest.ms >= rereadMs)
      this.latest = {
        revision,
        ms: Date.now(),
        reading: readOverview(this.session, revision, this.transitions, this.merges),
      };
    const reading = await this.latest.reading;
    const open = proposals.flatMap((each) =>
      each.status === 'merged' ? [] : { ...each, seen: proposalVersion(each) },
    );
    return { state: { ...reading.overview, revision, proposals: open, doubt }, reading };
  }
}
