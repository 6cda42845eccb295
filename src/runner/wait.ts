import { poll } from '../app/condition/poll.ts';
import { deliver, owedNotices } from '../app/notice/notify.ts';
import { shouldRun } from '../app/quota/quota.ts';
import type { Reply, Session } from '../app/session/session.ts';
import { GITHUB_POLL, pollsOf } from '../core/condition/polls.ts';
import type { Decision } from '../core/decision.ts';
import { lastChange } from '../core/goal/last-change.ts';
import { durationMs } from '../core/time.ts';
import { STATE_REF } from '../store/authority.ts';
import type { WaitOptions } from './options.ts';
import { isOutage, Runner } from './run.ts';
import { Schedule } from './schedule.ts';

/** The decision on the state as it was last seen. */
export async function decisionOf({ session }: Runner): Promise<Reply & Decision> {
  const { offline: _, warnings: __, ...decision } = await shouldRun(session.with({ offline: true }));
  return decision;
}

/** Everything that a runner does between turns. None of it runs a model, and it writes only what changed. */
export class Watch {
  private readonly schedule: Schedule;
  /** The least time that a look at the authority has taken. */
  private costMs = Number.POSITIVE_INFINITY;

  constructor(private readonly run: Runner) {
    this.schedule = new Schedule(() => run.now());
  }

  /** Asks about the Conditions that are due, and sends what the notifiers owe. */
  async attend({ stagger = false } = {}) {
    const { run, schedule } = this;
    const { session } = run;
    const floor = run.options.poll ? durationMs(run.options.poll) : Number.POSITIVE_INFINITY;
    const { hostsCode: onGitHub } = await session.forge();
    const seen = await session.peek((tx) => {
      const g = tx.state.goals.get(run.goalId);
      return (
        g &&
        g.goal.status !== 'closed' && {
          polls: pollsOf(tx, g, { onGitHub }),
          changed: lastChange(g),
          unsettled: tx.events.length > 0,
        }
      );
    });
    if (!seen) return;
    schedule.begin();
    const due = seen.polls.flatMap(({ key, firstMs, mostMs }) => {
      // GitHub has news soon after the Goal has moved, so its backoff starts again then.
      const name = key === GITHUB_POLL ? `github ${seen.changed}` : key;
      return schedule.due(name, firstMs === mostMs ? firstMs : Math.min(firstMs, floor), mostMs) ? key : [];
    });
    if (due.length || seen.unsettled) run.notice(...((await poll(session, due, { sync: true })).warnings ?? []));
    if (!session.config.notify) return;

    const { keys, rank } = await session.peek((tx) => {
      const g = session.goal(tx);
      const keys = owedNotices(session, tx, g).map(({ notice, channel }) => `${channel} ${notice.key}`);
      return { keys, rank: g.agents.size > 1 ? [...g.agents.keys()].sort().indexOf(run.agentId) + 1 : 0 };
    });
    if (keys.filter((key) => schedule.due(key, Math.min(30_000, floor), 3_600_000)).length === 0) return;
    // All runners of a Goal wake for the same reminder. They take turns, so that the person gets it once.
    if (stagger && rank) await run.sleep(rank * 2000);
    await session.store.head();
    run.notice(...(await deliver(session, run.goalId)));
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
      const paced = Number.isFinite(this.costMs) ? Math.min(Math.max(this.costMs * 200, 1000), 20_000) : 1000;
      await run.sleep(Math.min(run.options.poll ? durationMs(run.options.poll) : paced, time - run.now()));
      if (!run.over && run.now() < time && (await this.headMoved(revision))) return;
    }
  }

  /** Returns once there is work, the Goal has stopped or the run is over. */
  async untilRunnable(): Promise<Reply & Decision> {
    const { run } = this;
    for (;;) {
      await run.refresh();
      await run.session.store.head();
      await this.attend({ stagger: true });
      const decision = await decisionOf(run);
      const { action, wake_after_s } = decision.scheduler;
      const stays =
        run.options.stay && (await run.session.peek((tx) => tx.state.goals.get(run.goalId)?.goal.status === 'paused'));
      if (run.over || (action !== 'wait' && !stays)) return decision;
      run.emit({ kind: 'waiting', decision });
      await this.sleepUntil(Math.min(run.now() + (wake_after_s || 3600) * 1000, this.schedule.next), decision.revision);
    }
  }
}

/** Blocks until the agent should run, the Goal stops or the time is up, and gives the decision. */
export async function waitForWork(session: Session, options: WaitOptions = {}): Promise<Reply & Decision> {
  const run = await Runner.open(session, options, { needsLane: false });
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
