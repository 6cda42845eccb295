import { shouldRun } from '../../app/quota/quota.ts';
import type { Reply, Session } from '../../app/session/session.ts';
import type { Decision } from '../../core/decision.ts';
import { isOutage } from '../../core/errors.ts';
import { durationMs } from '../../core/time.ts';
import { STATE_REF } from '../../store/authority.ts';
import { lookingPause, OutsideWatch } from '../outside-watch.ts';
import type { WaitOptions } from './options.ts';
import { Runner } from './runner.ts';

/** The decision on the state as it was last seen. */
export async function decisionOf({ session }: Runner): Promise<Reply & Decision> {
  const { offline: _, warnings: __, ...decision } = await shouldRun(session.with({ offline: true }));
  return decision;
}

/** Everything that a runner does between turns. None of it runs a model, and it writes only what changed. */
export class Watch {
  private readonly outside: OutsideWatch;
  /** The least time that a look at the authority has taken. */
  private costMs = Number.POSITIVE_INFINITY;
  private isWaiting = false;

  constructor(private readonly run: Runner) {
    this.outside = new OutsideWatch({
      now: () => run.now(),
      notice: (...texts) => run.notice(...texts),
      firstPauseMs: run.options.poll ? durationMs(run.options.poll) : undefined,
      beforeSending: () => this.letOthersGoFirst(),
    });
  }

  /** Asks about the Conditions that are due, and sends what the notifiers owe. */
  attend() {
    return this.outside.attend([{ id: this.run.goalId, session: this.run.session }]);
  }

  /** All waiting runners of a Goal wake for the same reminder. They take turns, so that the person gets it once. */
  private async letOthersGoFirst() {
    const { session, agentId } = this.run;
    const agents = await session.peek((tx) => [...session.goal(tx).agents.keys()].sort());
    if (this.isWaiting && agents.length > 1) await this.run.sleep((agents.indexOf(agentId) + 1) * 2000);
  }

  private async headMoved(revision: string): Promise<boolean> {
    const { store, repo } = this.run.session;
    const { remote } = store.authority;
    const began = performance.now();
    const head = remote
      ? await repo.git.maybe(['ls-remote', '--', remote, STATE_REF], { network: true })
      : await store.authority.known();
    this.costMs = Math.min(this.costMs, performance.now() - began);
    return !head?.startsWith(revision);
  }

  /** Sleeps until a time, or until the state moves. Looking takes at most a two-hundredth of the time. */
  private async sleepUntil(time: number, revision: string) {
    const { run } = this;
    while (!run.over && run.now() < time) {
      const paced = lookingPause(this.costMs);
      await run.sleep(Math.min(run.options.poll ? durationMs(run.options.poll) : paced, time - run.now()));
      if (!run.over && run.now() < time && (await this.headMoved(revision))) return;
    }
  }

  /** Returns once there is work, the Goal has stopped or the run is over. */
  async untilRunnable(): Promise<Reply & Decision> {
    const { run } = this;
    this.isWaiting = true;
    for (;;) {
      await run.refresh();
      await run.session.store.head();
      await this.attend();
      const decision = await decisionOf(run);
      const { action, wake_after_s } = decision.scheduler;
      const stays =
        run.options.stay && (await run.session.peek((tx) => tx.state.goals.get(run.goalId)?.goal.status === 'paused'));
      if (run.over || (action !== 'wait' && !stays)) return decision;
      run.emit({ kind: 'waiting', decision });
      await this.sleepUntil(Math.min(run.now() + (wake_after_s || 3600) * 1000, this.outside.next), decision.revision);
    }
  }
}

/** Blocks until the agent should run, the Goal stops or the time is up, and gives the decision. */
export async function waitForWork(session: Session, options: WaitOptions = {}): Promise<Reply & Decision> {
  const run = await Runner.open(session, options, { needsAgent: false });
  const watch = new Watch(run);
  for (let outages = 1; ; outages++) {
    try {
      return await watch.untilRunnable();
    } catch (error) {
      if (run.signal?.aborted) return decisionOf(run);
      if (!isOutage(error) || run.over) throw error;
      run.notice(`${error.message} The wait goes on.`);
      await run.backOff(outages);
    }
  }
}
