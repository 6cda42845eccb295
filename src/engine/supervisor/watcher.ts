import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../../core/errors.ts';
import { unique } from '../../core/model.ts';
import { BRANCH } from '../../store/authority.ts';
import { oneAtATime } from '../../system/one-at-a-time.ts';
import type { Watched } from '../outside-watch.ts';
import { lookingPause, OutsideWatch } from '../outside-watch.ts';
import type { RunContext } from './context.ts';
import { notifyOnDesktop } from './desktop.ts';
import type { GoalDriver } from './goal-driver.ts';
import type { PassedOver } from './passed-over.ts';
import type { ServedGoal } from './served-goal.ts';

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
  ) {
    this.outside = new OutsideWatch({
      now: Date.now,
      notice: (...texts) => run.notice(...texts),
      firstPauseMs: run.hooks.pace?.pollMs,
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

  private async pause() {
    // While checks run for a landing, it matters soon whether another machine has been quicker.
    const isLanding = this.drivers().some(({ lander }) => lander.trying);
    const usual = this.run.hooks.pace?.pollMs ?? lookingPause(this.costMs / (isLanding ? 10 : 1));
    const signal = AbortSignal.any([this.hurried.signal, this.run.signal]);
    await delay(usual, undefined, { signal }).catch(() => undefined);
    this.hurried = new AbortController();
  }

  /** A failure is only reported, since the next look tries again. */
  lookNow(): Promise<void> {
    return this.inTurn(() => this.look()).catch((error: unknown) => {
      if (!this.run.signal.aborted) this.run.notice(messageOf(error));
    });
  }

  private async look() {
    const { run } = this;
    const { session, sharesRemote } = run.clone;
    const drivers = this.drivers();
    const began = performance.now();
    const names = drivers.flatMap(({ served: { branches } }) => [branches.into, branches.base]);
    const hasMoved = await run.branches.look(unique([...names, ...this.passedOver.branches, BRANCH]));
    const known = await session.store.head({ offline: true });
    const head = sharesRemote && run.branches.tip(BRANCH) === known ? known : await session.store.head();
    this.costMs = Math.min(this.costMs, performance.now() - began);
    for (const { lander } of drivers) lander.noticeTip();
    if (hasMoved || head !== known) run.wake();

    // With no change of state, only the schedule and the clock can make anything due.
    const moment = `${head} ${Math.floor(Date.now() / 60_000)}`;
    if (moment === this.attendedAt && Date.now() < this.outside.next) return;
    this.attendedAt = moment;
    await this.outside.attend(drivers.map(({ served }) => watched(served)));
    const desktop = await run.desktop;
    if (desktop) for (const { served } of drivers) await notifyOnDesktop(served.session, desktop);
    if ((await session.store.head({ offline: true })) !== head) run.wake();
  }
}

const watched = (served: ServedGoal): Watched => ({
  id: served.id,
  session: served.session,
  async inWorkTree() {
    const tip = await served.tip(await served.session.peek((tx) => served.session.goal(tx).progress.tip));
    const tree = await served.tree('conditions', tip);
    await tree.checkOut(tip);
    await tree.prepare(served.run.signal);
    return served.sessionIn(tree).with({ signal: served.run.signal });
  },
});
