import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { EXIT, LoopxError } from '../core/errors.ts';
import { sleep } from './lock.ts';
import type { Repo } from './repo.ts';

/** Races are retried for this long. A count would starve the unlucky writer. */
const PATIENCE_MS = 300_000;
const WIDEST_MS = 12_000;

/** How long one write waits for the writers of other clones. */
export class Backoff {
  private readonly note: string;
  private window = 0;
  private losses = 0;
  private since?: number;
  crowded = false;

  constructor({ home }: Repo) {
    this.note = join(home, 'crowd');
  }

  async politeness() {
    if (!existsSync(this.note)) return;
    try {
      const [until = 0, window = 0] = readFileSync(this.note, 'utf8').split(' ').map(Number);
      const wait = until - Date.now();
      if (wait > -window && wait < WIDEST_MS) [this.crowded, this.window] = [true, window];
      if (this.crowded) await sleep(Math.max(wait, 0));
    } catch {}
  }

  async lost(cost: number) {
    this.since ??= Date.now();
    if (Date.now() - this.since > PATIENCE_MS) {
      throw new LoopxError(
        'contention',
        'Other writers kept moving the state branch first, and nothing was written. Run the command again.',
        { exit: EXIT.unreachable },
      );
    }
    this.losses++;
    this.window = Math.min(Math.max(this.window, cost) * 2, WIDEST_MS);
    await sleep(Math.random() * this.window);
  }

  won() {
    const window = Math.round(this.losses ? this.window : this.window * 0.7);
    try {
      if (window > 100) writeFileSync(this.note, `${Math.round(Date.now() + Math.random() * window)} ${window}`);
      else rmSync(this.note, { force: true });
    } catch {}
  }
}
