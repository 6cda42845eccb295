/** `turn wait`: all that a runner does between turns, for an agent that takes its turns by itself. */

import { shouldRun } from '../../app/quota/quota.ts';
import type { Reply, Session } from '../../app/session/session.ts';
import type { Decision } from '../../core/decision.ts';
import { LoopxError } from '../../core/errors.ts';
import { durationMs } from '../../core/time.ts';
import { STATE_REF } from '../../store/authority.ts';
import { letOthersGoFirst, lookingPause, OutsideWatch } from '../outside-watch.ts';
import { Caller } from './caller.ts';
import type { WaitOptions } from './options.ts';

/** The decision on the state as it was last seen. */
export async function decisionOf(session: Session): Promise<Reply & Decision> {
  const { offline: _, warnings: __, ...decision } = await shouldRun(session.with({ offline: true }));
  return decision;
}

const watchFor = (caller: Caller, beforeSending?: () => Promise<void>) =>
  new OutsideWatch({
    now: () => caller.pace.now(),
    notice: (...texts) => caller.notice(...texts),
    firstPauseMs: caller.options.poll ? durationMs(caller.options.poll) : undefined,
    beforeSending,
  });

const watched = ({ goalId, session }: Caller) => [{ id: goalId, session }];

/** Asks about the Conditions that are due, and sends what the notifiers owe. */
export const attendOnce = (caller: Caller) => watchFor(caller).attend(watched(caller));

class Wait {
  private readonly outside: OutsideWatch;
  /** The least time that a look at the authority has taken. */
  private costMs = Number.POSITIVE_INFINITY;

  constructor(private readonly caller: Caller) {
    this.outside = watchFor(caller, () => letOthersGoFirst(caller.session, caller.agentId, caller.pace));
  }

  private get isOver() {
    return this.caller.isInterrupted || this.caller.isTimeUp;
  }

  /** Reads the config file again. While it is broken, the last good one serves. */
  private async refresh() {
    const { caller } = this;
    caller.session = await caller.session.reopen().catch((error) => {
      if (!(error instanceof LoopxError && error.facts.file)) throw error;
      caller.notice(error.message);
      return caller.session;
    });
  }

  private async headMoved(revision: string): Promise<boolean> {
    const { store, repo } = this.caller.session;
    const { remote } = store.authority;
    const began = performance.now();
    const head = remote
      ? await repo.git.maybe(['ls-remote', '--', remote, STATE_REF], { network: true })
      : await store.authority.known();
    this.costMs = Math.min(this.costMs, performance.now() - began);
    return !head?.startsWith(revision);
  }

  /** Sleeps until a time, or until the state moves. */
  private async sleepUntil(time: number, revision: string) {
    const { pace, options } = this.caller;
    while (!this.isOver && pace.now() < time) {
      const pause = options.poll ? durationMs(options.poll) : lookingPause(this.costMs);
      await pace.sleep(Math.min(pause, time - pace.now()));
      if (!this.isOver && pace.now() < time && (await this.headMoved(revision))) return;
    }
  }

  async untilRunnable(): Promise<Reply & Decision> {
    const { caller } = this;
    for (;;) {
      await this.refresh();
      await caller.session.store.head();
      await this.outside.attend(watched(caller));
      const decision = await decisionOf(caller.session);
      if (this.isOver || decision.should_run || (await caller.hasStopped(caller.session, decision))) return decision;
      caller.options.on_event?.({ kind: 'waiting', decision });
      const wakeAt = caller.pace.now() + (decision.scheduler.wake_after_s || 3600) * 1000;
      await this.sleepUntil(Math.min(wakeAt, this.outside.next, caller.endsAt), decision.revision);
    }
  }
}

/** Blocks until the agent should run, the Goal stops or the time is up, and gives the decision. */
export async function waitForWork(session: Session, options: WaitOptions = {}): Promise<Reply & Decision> {
  const caller = await Caller.open(session, options, { needsAgent: false });
  const wait = new Wait(caller);
  return caller.pace
    .persist(() => wait.untilRunnable(), caller.endsAt)
    .catch((error: unknown) => (caller.isInterrupted ? decisionOf(caller.session) : Promise.reject(error)));
}
