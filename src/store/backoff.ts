import { EXIT, LoopxError } from '../core/errors.ts';
import { sleep } from '../system/lock.ts';
import type { WaitingLine } from './waiting.ts';

/** Races are retried for this long. A count would starve the unlucky writer. */
const PATIENCE_MS = 300_000;
/**
 * A place in the waiting line (waiting.ts) costs a push, so a write takes one only after this many losses or this long.
 */
const BEFORE_TICKET = { losses: 2, ms: 1000 };
/**
 * Where the remote has no waiting line, the pause doubles up to the time of this many tries, or this many milliseconds.
 */
const LONGEST_PAUSE = { tries: 24, ms: 12_000 };

/** What one write does between a lost race and its next try. */
export class Backoff {
  private readonly began = Date.now();
  private losses = 0;

  constructor(private readonly line: WaitingLine | undefined) {}

  /** `head` is the head that the try was made on, and `tryMs` is how long it took. */
  async afterLoss(head: string | undefined, tryMs: number) {
    const waited = Date.now() - this.began;
    if (waited > PATIENCE_MS) {
      throw new LoopxError(
        'contention',
        'Other writers kept moving the state branch first, and nothing was written. Run the command again.',
        { exit: EXIT.unreachable },
      );
    }
    const wantsTicket = ++this.losses >= BEFORE_TICKET.losses || waited >= BEFORE_TICKET.ms;
    if (wantsTicket && head && (await this.line?.waitForTurn(head, tryMs))) return;
    await sleep(
      Math.random() * Math.min(2 ** (this.losses - 1) * tryMs, LONGEST_PAUSE.tries * tryMs, LONGEST_PAUSE.ms),
    );
  }
}
