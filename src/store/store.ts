import { join } from 'node:path';
import { type Context, Draft, type History } from '../core/draft.ts';
import { EXIT, LoopxError } from '../core/errors.ts';
import { assemble } from '../core/layout.ts';
import { describeProblem } from '../core/model.ts';
import { type Authority, notInitialized } from './authority.ts';
import type { StoredHistory } from './history.ts';
import { sleep, withLock } from './lock.ts';
import type { Repo } from './repo.ts';
import { cachedSnapshot, problemsOf, type Snapshot, saveSnapshot } from './snapshot.ts';

/** One try at a write: the commit to publish, if there is anything to write, and what to return once it stands. */
export interface Attempt<T> {
  commit?: string;
  value: T;
}

/** Races are retried for this long. A count would starve the unlucky writer. */
const PATIENCE_MS = 180_000;

export function draftOf(snapshot: Snapshot, history: History, context: Context): Draft {
  const problems = problemsOf(snapshot);
  const general = problems.find(({ goal }) => !goal);
  if (general)
    throw new LoopxError('blocked_health', describeProblem(general), {
      exit: EXIT.refused,
      next: ['loopx doctor'],
      facts: { ...general, message: undefined },
    });
  return new Draft(assemble(snapshot.records, problems), snapshot.revision, history, context);
}

/** Thrown through a rule that asks for history while the YAML reader is not loaded. */
const HISTORY_NEEDED = Symbol('history needed');
const ask = () => {
  throw HISTORY_NEEDED;
};

/** The state branch of one clone. */
export class Store {
  private last?: Snapshot;
  private readonly cacheFile: string;

  constructor(
    readonly repo: Repo,
    readonly authority: Authority,
  ) {
    this.cacheFile = join(repo.home, 'cache');
  }

  /** Runs work that moves this clone's refs, one process at a time. */
  locked<T>(work: () => Promise<T>): Promise<T> {
    return withLock(join(this.repo.home, 'lock'), work);
  }

  /** The authority's head or, `offline`, the last one seen. */
  async head({ offline = false } = {}): Promise<string> {
    const { authority } = this;
    const head = await (offline || !authority.remote ? authority.known() : this.locked(() => authority.fresh()));
    if (!head) throw notInitialized(authority.remote);
    return head;
  }

  /** The live state at a revision. Only the head's is worth keeping for the next process. */
  async snapshot(revision: string, { keep = true } = {}): Promise<Snapshot> {
    const base = this.last?.revision === revision ? this.last : (cachedSnapshot(this.cacheFile) ?? this.last);
    if (base?.revision === revision) {
      this.last = base;
      return base;
    }
    const snapshot = await (await import('./load.ts')).loadSnapshot(this.repo, revision, base);
    if (keep) this.keep(snapshot);
    return snapshot;
  }

  keep(snapshot: Snapshot) {
    this.last = snapshot;
    saveSnapshot(this.cacheFile, snapshot);
  }

  async history(revision: string): Promise<StoredHistory> {
    const [{ StoredHistory }, { filesAt }] = await Promise.all([import('./history.ts'), import('./load.ts')]);
    return new StoredHistory(filesAt(this.repo.git, revision));
  }

  /** Runs a pure function on a private copy of the state. Most never ask for history, and so never load a parser. */
  async view<T>(snapshot: Snapshot, context: Context, look: (tx: Draft) => T): Promise<T> {
    try {
      return look(draftOf(snapshot, { finished: ask, allFinished: ask, allEvidence: ask }, context));
    } catch (error) {
      if (error !== HISTORY_NEEDED) throw error;
      return look(draftOf(snapshot, await this.history(snapshot.revision), context));
    }
  }

  /**
   * The one way that the state branch moves. `attempt` builds a commit on a head, and is called again after a lost
   * race. The first try uses the last head seen, since the push is the check; a refusal or a no-op counts only on a
   * fresh head.
   */
  advance<T>(attempt: (head: string | undefined) => Promise<Attempt<T>>): Promise<T> {
    const { authority } = this;
    return this.locked(async () => {
      const began = Date.now();
      let head = await authority.known();
      let fresh = !authority.remote;
      for (let round = 0; Date.now() - began < PATIENCE_MS; round++) {
        const tried = Date.now();
        const step =
          fresh || head
            ? await attempt(head).catch((error) =>
                fresh || !(error instanceof LoopxError) ? Promise.reject(error) : undefined,
              )
            : undefined;
        if (step && !step.commit && fresh) return step.value;
        const move = step?.commit ? await authority.move(head, step.commit) : undefined;
        if (move?.moved) return (step as Attempt<T>).value;
        // A stale first guess is no sign of a crowd. After a real race, wait in proportion to what a try costs.
        if (move && fresh) await sleep(Math.random() * (Date.now() - tried) * Math.min(2 ** round, 8));
        head = move && !fresh ? move.head : await authority.fresh();
        fresh = true;
      }
      throw new LoopxError(
        'contention',
        'Other writers kept moving the state branch first, and nothing was written. Run the command again.',
        { exit: EXIT.unreachable },
      );
    });
  }
}
