import { waitAtMost } from '../../system/timer.ts';

/** About the time that this process itself spends on the end of a turn, with checks and a remote that take none. */
export const HEAD_START_MS = 250;

/** The turns on a Goal's Todos that this run has begun, and has not written back yet. */
export class TodoTurns {
  private readonly turns = new Map<string, { ended: Promise<void>; markEnded(): void }>();
  /** Ends when the next turn in line may go on. */
  private line = Promise.resolve();

  begin(turnId: string) {
    let markEnded = () => {};
    const ended = new Promise<void>((resolve) => {
      markEnded = resolve;
    });
    this.turns.set(turnId, { ended, markEnded });
  }

  /**
   * A turn waits here when its agent has ended. This process has one thread, so turns that went on side by side would
   * all be as late as the last. They go on in order instead, each with a head start on the next.
   */
  waitInLine(turnId: string): Promise<void> {
    const [before, ended] = [this.line, this.turns.get(turnId)?.ended];
    if (ended) this.line = before.then(() => waitAtMost(HEAD_START_MS, ended));
    return before;
  }

  end(turnId: string) {
    this.turns.get(turnId)?.markEnded();
    this.turns.delete(turnId);
  }

  /** Waits for the turns that are under way now, and not for any that begin later. */
  async allEnded() {
    await Promise.all([...this.turns.values()].map(({ ended }) => ended));
  }
}
