import { join } from 'node:path';
import { type Context, Draft, type History } from '../core/draft.ts';
import { EXIT, LoopxError } from '../core/errors.ts';
import { assemble } from '../core/layout.ts';
import { describeProblem } from '../core/model.ts';
import type { RefUpdate } from '../git/ref-update.ts';
import type { Repo } from '../git/repo.ts';
import { withLock } from '../system/lock.ts';
import { type Authority, notInitialized } from './authority.ts';
import { Backoff } from './backoff.ts';
import type { StoredHistory } from './history.ts';
import type { KnownFiles } from './known-files.ts';
import { cachedSnapshot, problemsOf, type Snapshot, saveSnapshot } from './snapshot.ts';
import { WaitingLine } from './waiting.ts';

/** One try at a write: the commit to publish, if there is anything to write, and what to return once it stands. */
export interface Attempt<T> {
  commit?: string;
  /** Branches that move with the commit, or not at all. */
  refs?: RefUpdate[];
  value: T;
}

export function draftOf(snapshot: Snapshot, history: History, context: Context): Draft {
  const problems = problemsOf(snapshot);
  const general = problems.find(({ goal }) => !goal);
  if (general) {
    const { message: _, ...facts } = general;
    throw new LoopxError('blocked_health', describeProblem(general), {
      exit: EXIT.refused,
      next: ['loopx doctor'],
      facts,
    });
  }
  return new Draft(assemble(snapshot.records, problems), snapshot.revision, history, context);
}

/** Thrown through a rule that asks for history while the YAML reader is not loaded. */
const HISTORY_NEEDED = Symbol('history needed');
const needHistory = () => {
  throw HISTORY_NEEDED;
};

/** Lets the calls that are being made in this tick arrive, so that they can share a fetch or a push. */
export const nextTick = () => new Promise((resolve) => setImmediate(resolve));

/** How often the snapshot cache is written: after each of the first few writes, and then at most every few seconds. */
const SAVES = { always: 4, thenEveryMs: 5000 };

/** The state branch of one clone. */
export class Store {
  private last?: Snapshot;
  /** Those of the head, as far as they have been read. */
  knownFiles?: KnownFiles;
  private readonly cacheFile: string;
  private readonly saves = { count: 0, lastAt: 0, behind: false };
  /** A fetch that has not started yet, and so will be new enough for everyone who asks now. */
  private nextFetch?: Promise<string | undefined>;

  constructor(
    readonly repo: Repo,
    readonly authority: Authority,
  ) {
    this.cacheFile = join(repo.home, 'cache');
  }

  /** Runs work that moves this clone's refs, one process at a time. */
  locked<T>(work: () => Promise<T>): Promise<T> {
    return withLock(join(this.repo.home, 'queue'), work);
  }

  /** The authority's head or, `offline`, the last one seen. */
  async head({ offline = false } = {}): Promise<string> {
    const { authority } = this;
    const head = await (offline || !authority.remote ? authority.known() : this.sharedFetch());
    if (!head) throw notInitialized(authority.remote);
    return head;
  }

  private sharedFetch(): Promise<string | undefined> {
    const stopSharing = () => {
      if (this.nextFetch === fetch) this.nextFetch = undefined;
    };
    const start = () => {
      stopSharing();
      return this.authority.fresh();
    };
    const fetch: Promise<string | undefined> =
      this.nextFetch ??
      nextTick()
        .then(() => this.locked(start))
        .finally(stopSharing);
    this.nextFetch = fetch;
    return fetch;
  }

  /** The live state at a revision. Only the head's is worth keeping for the next process. */
  async snapshot(revision: string, { keep = true } = {}): Promise<Snapshot> {
    const lastIsBest = this.last?.revision === revision || this.saves.behind;
    const base = lastIsBest ? this.last : (cachedSnapshot(this.cacheFile) ?? this.last);
    if (base?.revision === revision) {
      this.last = base;
      return base;
    }
    const snapshot = await (await import('./load.ts')).loadSnapshot(this.repo, revision, base);
    if (keep) this.keep(snapshot);
    // A clone that only reads gathers loose objects too.
    if (keep && base && this.authority.remote) (await import('../git/upkeep.ts')).tidyUp(this.repo);
    return snapshot;
  }

  keep(snapshot: Snapshot) {
    this.last = snapshot;
    const { saves } = this;
    saves.behind = saves.count >= SAVES.always && Math.abs(Date.now() - saves.lastAt) < SAVES.thenEveryMs;
    if (saves.behind) return;
    saveSnapshot(this.cacheFile, snapshot);
    saves.count++;
    saves.lastAt = Date.now();
  }

  async filesAt(revision: string): Promise<KnownFiles> {
    const { KnownFiles } = await import('./known-files.ts');
    if (this.knownFiles?.revision === revision) return this.knownFiles;
    const files = new KnownFiles(this.repo.git, revision);
    if (revision === this.last?.revision) this.knownFiles = files;
    return files;
  }

  async history(revision: string): Promise<StoredHistory> {
    const [{ StoredHistory }, { goalHistoryAt }, { read }] = await Promise.all([
      import('./history.ts'),
      import('./load.ts'),
      this.filesAt(revision),
    ]);
    return new StoredHistory(read, () => goalHistoryAt(this.repo.git, revision));
  }

  /** Runs a pure function on a private copy of the state. Most never ask for history, and so never load a parser. */
  async view<T>(snapshot: Snapshot, context: Context, look: (tx: Draft) => T): Promise<T> {
    try {
      return look(
        draftOf(snapshot, { finished: needHistory, allFinished: needHistory, allEvidence: needHistory }, context),
      );
    } catch (error) {
      if (error !== HISTORY_NEEDED) throw error;
      return look(draftOf(snapshot, await this.history(snapshot.revision), context));
    }
  }

  /**
   * The one way that the state branch moves. `attempt` builds a commit on a head, and is called again after a lost
   * race. The first try uses the last head seen, which saves a fetch, since the push is the check. A refusal or a
   * no-op makes no push, and so counts only on a head that was just fetched.
   */
  async advance<T>(attempt: (head: string | undefined) => Promise<Attempt<T>>): Promise<T> {
    const { authority } = this;
    const line = authority.remote ? new WaitingLine(this.repo, authority.remote) : undefined;
    const backoff = new Backoff(line);
    let [head, tryMs]: [string | undefined, number] = [undefined, 0];
    let done: Attempt<T> | undefined;
    const tryOn = async (which: 'known' | 'fresh') => {
      const began = Date.now();
      const isGuess = which === 'known';
      head = await authority[which]();
      if (isGuess && !head) return undefined;
      const step = await attempt(head).catch((error) =>
        isGuess && error instanceof LoopxError ? undefined : Promise.reject(error),
      );
      const refs = [...(step?.refs ?? []), ...(line?.leaving ?? [])];
      const stands = step?.commit ? await authority.move(head, step.commit, refs) : !isGuess;
      tryMs = Date.now() - began;
      return stands ? step : undefined;
    };
    try {
      const othersWait = await line?.othersWait();
      head = othersWait ? await this.sharedFetch() : undefined;
      if (head) await line?.waitForTurn(head);
      done = await this.locked(async () => (line && !othersWait && (await tryOn('known'))) || tryOn('fresh'));
      // The lock is free between tries, so that the clone's other commands go ahead.
      while (!done) {
        await backoff.afterLoss(head, tryMs);
        done = await this.locked(() => tryOn('fresh'));
      }
      return done.value;
    } finally {
      await line?.leave(!!done?.commit);
    }
  }
}
