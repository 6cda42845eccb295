import { setTimeout as delay } from 'node:timers/promises';
import { blocksWrites } from '../core/error-codes.ts';
import { LoopxError, messageOf } from '../core/errors.ts';
import { STATE_REF } from '../store/authority.ts';

const LONGEST_PAUSE_MS = 300_000;

/** No turn can be recorded while this lasts. A refused branch of the code is not such an error: that can be recorded. */
export const isWaitedOut = (error: unknown) =>
  error instanceof LoopxError && blocksWrites(error) && (error.facts.ref ?? STATE_REF) === STATE_REF;

export interface PaceSettings {
  /** The first pause after a failure. */
  backoffMs?: number;
  /** These two replace the clock and the timer, for simulated time. `LOOPX_NOW` stands still, so it cannot. */
  clock?: () => string;
  sleep?(ms: number): Promise<void>;
}

/** How a runner tells the time, sleeps, and waits out a failure. */
export class Pace {
  constructor(
    private readonly settings: PaceSettings,
    private readonly signal: AbortSignal | undefined,
    private readonly notice: (text: string) => void,
  ) {}

  get isSimulated(): boolean {
    return !!this.settings.sleep;
  }

  now(): number {
    return this.settings.clock ? Date.parse(this.settings.clock()) : Date.now();
  }

  /** Ends early when the signal aborts. */
  async sleep(ms: number) {
    const left = Math.max(ms, 0);
    await (this.settings.sleep?.(left) ?? delay(left, undefined, { signal: this.signal }).catch(() => undefined));
  }

  /** The pause after the nth failure in a row. */
  pauseAfter(failures: number): number {
    return Math.min((this.settings.backoffMs ?? 5000) * 2 ** (failures - 1), LONGEST_PAUSE_MS);
  }

  /** Tries again through an outage, or a state that a person must mend, until the signal aborts or the time `until`. */
  async persist<T>(work: () => Promise<T>, until = Number.POSITIVE_INFINITY): Promise<T> {
    for (let failures = 1; ; failures++) {
      try {
        return await work();
      } catch (error) {
        if (!isWaitedOut(error) || this.signal?.aborted || this.now() >= until) throw error;
        this.notice(`${messageOf(error)} loopx keeps trying.`);
        await this.sleep(Math.min(this.pauseAfter(failures), until - this.now()));
      }
    }
  }
}
