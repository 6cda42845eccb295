import { EXIT, LoopxError } from '../core/errors.ts';
import { sleep } from '../system/lock.ts';
import type { WaitingLine } from './waiting.ts';

/** Races are retried for this long. A count would starve the unlucky writer. */
const PATIENCE_MS = 300_000;
/** A ticket costs a push, so a write first simply tries again. */
const BEFORE_TICKET = { losses: 2, ms: 1000 };
/** Without a line, the pause grows to this many tries, and never past a time that a person will wait. */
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
