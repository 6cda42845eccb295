import { join } from 'node:path';
import { EXIT, LoopxError } from '../core/errors.ts';
import type { Repo } from '../git/repo.ts';
import { sleep } from '../system/lock.ts';
import { readCache, writeCache } from './cache.ts';

/** Races are retried for this long. A count would starve the unlucky writer. */
const PATIENCE_MS = 300_000;
/** The window grows to hold this many tries, and never past a time that a person will wait. */
const WIDEST = { tries: 24, ms: 12_000 };

/**
 * How one write shares the branch with other clones. A loser waits a random part of a window, which doubles with each
 * loss and so comes to measure the crowd. That alone favours the last winner, whose head is fresh and who waits for
 * nobody. So a winner in a crowd leaves a note, and its clone's next write rests for two windows from then.
 */
export class Backoff {
  private readonly note: string;
  private window = 0;
  private firstLoss?: number;

  constructor({ home }: Repo) {
    this.note = join(home, 'crowd');
  }

  /** Lets the others have their turn. Returns whether there were others just now, so that the last head seen is stale. */
  async rest(): Promise<boolean> {
    const [wonAt = 0, window = 0] = readCache(this.note)?.split(' ').map(Number) ?? [];
    const since = Math.abs(Date.now() - wonAt);
    if (since >= 3 * window) return false;
    this.window = window;
    await sleep(Math.max(0, 2 * window - since));
    return true;
  }

  /** `cost` is how long the try took, in milliseconds. */
  async lost(cost: number) {
    this.firstLoss ??= Date.now();
    if (Date.now() - this.firstLoss > PATIENCE_MS) {
      throw new LoopxError(
        'contention',
        'Other writers kept moving the state branch first, and nothing was written. Run the command again.',
        { exit: EXIT.unreachable },
      );
    }
    this.window = Math.min(2 * Math.max(this.window, cost), WIDEST.tries * cost, WIDEST.ms);
    await sleep(Math.random() * this.window);
  }

  /** A win at the first try narrows the window, until the crowd is forgotten. */
  won(cost: number) {
    const window = this.firstLoss ? this.window : this.window * 0.7;
    if (window > cost) writeCache(this.note, `${Date.now()} ${Math.round(window)}`);
  }
}
