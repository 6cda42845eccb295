import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../../core/errors.ts';
import { unique } from '../../core/model.ts';
import { BRANCH } from '../../store/authority.ts';
import { oneAtATime } from '../../system/one-at-a-time.ts';
import type { Watched } from '../outside-watch.ts';
import { letOthersGoFirst, lookingPause, OutsideWatch } from '../outside-watch.ts';
import type { RunContext } from './context.ts';
import { notifyOnDesktop } from './desktop.ts';
import type { GoalDriver } from './goal-driver.ts';
import type { PassedOver } from './passed-over.ts';
import type { ServedGoal } from './served-goal.ts';

/** An agent whose work has been blocked or taken over is stopped this soon. */
const LONGEST_PAUSE_IN_TURN_MS = 10_000;

/** Keeps a run up to date with the remote and with what its Goals wait for, and wakes the supervisor when there is news. */
export class Watcher {
  private readonly outside: OutsideWatch;
  private readonly inTurn = oneAtATime();
  private hurried = new AbortController();
  /** The least time that a look at the remote has taken. */
  private costMs = Number.POSITIVE_INFINITY;
  private attendedAt?: string;

  constructor(
    private readonly run: RunContext,
    private readonly drivers: () => GoalDriver[],
    private readonly passedOver: PassedOver,
    private readonly jobs: { isAnyBusy: boolean },
  ) {
    const { named, pace } = run;
    this.outside = new OutsideWatch({
      now: () => pace.now(),
      notice: (...texts) => run.notice(...texts),
      firstPauseMs: run.hooks.pace?.pollMs,
      beforeSending: named && ((session) => letOthersGoFirst(session, named.actor.id, pace)),
    });
  }

  /** Watches until the run's signal aborts. The returned function waits for that. */
  start(): () => Promise<void> {
    const watching = (async () => {
      while (!this.run.signal.aborted) {
        await this.pause();
        if (!this.run.signal.aborted) await this.lookNow();
      }
    })();
    return () => watching;
  }

  /** Makes the next look come at once, since something new waits for a person. */
  hurry() {
    this.hurried.abort();
  }

  /** How long to wait before the next look. */
  get pauseMs(): number {
    // While checks run for a landing, it matters soon whether another machine has been quicker.
    const isLanding = this.drivers().some(({ lander }) => lander?.trying);
    const usual = this.run.hooks.pace?.pollMs ?? lookingPause(this.costMs / (isLanding ? 10 : 1));
    const untilDue = Math.max(this.outside.next - this.run.pace.now(), 1000);
    return Math.min(usual, untilDue, this.jobs.isAnyBusy ? LONGEST_PAUSE_IN_TURN_MS : usual);
  }

  private async pause() {
    const signal = AbortSignal.any([this.hurried.signal, this.run.signal]);
    await delay(this.pauseMs, undefined, { signal }).catch(() => undefined);
    this.hurried = new AbortController();
  }

  /** A failure is only reported, since the next look tries again. */
  lookNow(): Promise<void> {
    return this.inTurn(() => this.look()).catch(async (error: unknown) => {
      if (await this.run.mender.explains(error)) this.run.wake();
      else if (!this.run.signal.aborted) this.run.notice(messageOf(error));
    });
  }

  private async look() {
    const { run } = this;
    const { session, sharesRemote } = run.clone;
    const drivers = this.drivers();
    const began = performance.now();
    const names = drivers.flatMap(({ lander }) =>
      lander ? [lander.served.branches.into, lander.served.branches.base] : [],
    );
    const hasMoved = await run.branches.look(unique([...names, ...this.passedOver.branches, BRANCH]));
    const known = await session.store.head({ offline: true });
    const head = sharesRemote && run.branches.tip(BRANCH) === known ? known : await session.store.head();
    this.costMs = Math.min(this.costMs, performance.now() - began);
    for (const { lander } of drivers) lander?.noticeTip();
    if (hasMoved || head !== known) run.wake();

    // With no change of state, only the schedule and the clock can make anything due.
    const moment = `${head} ${Math.floor(run.pace.now() / 60_000)}`;
    const isChanged = moment !== this.attendedAt;
    for (const { served } of drivers)
      await run.phone?.attend(served.id, served.session, { isChanged }).catch((error) => run.notice(messageOf(error)));
    if (!isChanged && run.pace.now() < this.outside.next) return;
    // After the machine has slept, a lease may be about to end.
    if (this.jobs.isAnyBusy) run.wake();
    this.attendedAt = moment;
    await this.outside.attend(
      drivers.map(({ served }) => watched(served)),
      run.input.all ? session : undefined,
    );
    const desktop = await run.desktop;
    if (desktop) for (const { served } of drivers) await notifyOnDesktop(served.session, desktop);
    if ((await session.store.head({ offline: true })) !== head) run.wake();
  }
}

const watched = (served: ServedGoal): Watched => ({
  id: served.id,
  session: served.session,
  inWorkTree: () => served.sessionForConditions(),
});
