import { setTimeout as delay } from 'node:timers/promises';
import type { Draft } from '../../core/draft.ts';
import { messageOf } from '../../core/errors.ts';
import { choicesOf } from '../../core/gate/answer.ts';
import { openGates } from '../../core/gate/blocking.ts';
import { takesInstead } from '../../core/gate/rejection.ts';
import type { Goal, GoalState } from '../../core/model.ts';
import { byAge, unique } from '../../core/model.ts';
import { backOff } from '../../core/scheduler.ts';
import type { GoalStatus } from '../../core/status.ts';
import { statusOf } from '../../core/status.ts';
import { durationMs } from '../../core/time.ts';
import { renewJobTurn } from '../../core/turn/job.ts';
import { goneCloneError } from '../clone/user-clone-gone.ts';
import { startTurnOf } from '../job/job.ts';
import type { JobTurn } from '../job/job-turn.ts';
import type { RunContext } from './context.ts';
import { choresOf, GoalDriver } from './goal-driver.ts';
import { announceHandOver, reportedGoal } from './hand-overs.ts';
import { Jobs } from './jobs.ts';
import type { RunReport, RunView } from './options.ts';
import { PassedOver } from './passed-over.ts';
import type { ServedGoal } from './served-goal.ts';
import { Watcher } from './watcher.ts';

/** Which Goals a run serves. */
export interface GoalSource {
  /** The ids that it should serve now. */
  wanted(tx: Draft): string[];
  /** Makes a Goal ready to be served, with its config as pinned now. Gives nothing for one that is passed over. */
  open(id: string): Promise<ServedGoal | undefined>;
  /** Adds to a Goal's status what it waits for on this machine alone. */
  amend?(status: GoalStatus, now: string): GoalStatus;
  /** It serves Goals that are opened later, and so does not end when those that it has are closed. */
  isOpenEnded: boolean;
}

/** Hands turns to jobs and chores to each Goal's driver, and sleeps until something changes. */
export class Supervisor {
  private readonly jobs: Jobs;
  private readonly drivers = new Map<string, GoalDriver>();
  /** Opening a Goal can take long, or wait for an answer, and the others go on meanwhile. */
  private readonly opening = new Map<string, Promise<void>>();
  private failedToOpen?: { error: unknown };
  private readonly passedOver: PassedOver;
  private readonly closed = new Set<string>();
  private readonly watcher: Watcher;
  private readonly announced = new Set<string>();
  private latest: Pick<RunView, 'goals' | 'gates'> = { goals: [], gates: [] };
  private woken = new AbortController();

  constructor(
    private readonly run: RunContext,
    private readonly source: GoalSource,
  ) {
    this.jobs = new Jobs(run);
    this.passedOver = new PassedOver(run.branches);
    this.watcher = new Watcher(run, () => this.openDrivers, this.passedOver, this.jobs);
    run.wake = () => this.woken.abort();
  }

  private get openDrivers(): GoalDriver[] {
    return [...this.drivers.values()].filter(({ served }) => !this.closed.has(served.id));
  }

  /** All that is being done beside the jobs' turns. */
  private get underWay(): Promise<void>[] {
    return [
      ...this.opening.values(),
      ...this.openDrivers.flatMap(({ working, served }) => [working ?? [], served.lineSearches.underWay ?? []].flat()),
    ];
  }

  view(): RunView {
    return {
      now: this.run.clone.session.now(),
      jobs: this.jobs.all.map(({ number, view }) => ({ number, turn: view })),
      landing: this.openDrivers.flatMap(({ served, lander }) =>
        lander?.trying ? { goal_id: served.id, what: lander.trying } : [],
      ),
      ...this.latest,
    };
  }

  /** Runs until the Goals are closed, only waits remain, or the run's signal aborts. */
  async supervise(): Promise<'closed' | 'idle' | undefined> {
    const { run } = this;
    const stopWatching = this.watcher.start();
    try {
      for (let hasLookedAgain = false; !run.signal.aborted; ) {
        this.woken = new AbortController();
        const { wakeAt, isRetrying } = await run.persist(() => this.dispatch());
        const failure = this.failedToOpen ?? this.jobs.failure;
        if (failure) throw failure.error;
        const isActive = this.jobs.isAnyBusy || this.underWay.length > 0 || this.woken.signal.aborted;
        if (!isActive && run.named) {
          if (await run.named.isOver(run.clone.session.with({ goal_id: run.named.goalId }))) return 'idle';
        } else if (!isActive && this.openDrivers.length === 0 && !this.source.isOpenEnded) return 'closed';
        // No turn starts without the user's clone, but those under way have been left to finish.
        const gone = !isActive && goneCloneError(run.clone.user);
        if (gone) throw gone;
        if (isActive) hasLookedAgain = false;
        else if (run.input.until_idle && !isRetrying) {
          if (hasLookedAgain) return this.openDrivers.length + this.passedOver.size ? 'idle' : 'closed';
          // What seems idle may have news: an answer, a merge, or a question that has yet to be sent.
          await this.watcher.lookNow();
          hasLookedAgain = true;
          continue;
        }
        await this.sleepUntil(wakeAt, { isActive });
      }
      return undefined;
    } catch (error) {
      if (run.signal.aborted) return undefined;
      throw error;
    } finally {
      run.stop();
      await Promise.all([this.jobs.stop(), stopWatching(), ...this.underWay]);
    }
  }

  /** Simulated time passes only while nothing is under way, and the watcher then looks in step with it. */
  private async sleepUntil(wakeAt: number, { isActive }: { isActive: boolean }) {
    const { pace, named, signal: stopped } = this.run;
    const time = isActive ? wakeAt : Math.min(wakeAt, named?.endsAt ?? wakeAt);
    const signal = AbortSignal.any([this.woken.signal, stopped]);
    if (isActive || !pace.isSimulated)
      return delay(Math.max(time - pace.now(), 10), undefined, { signal }).catch(() => undefined);
    await this.watcher.lookNow();
    while (!signal.aborted && pace.now() < time) {
      await pace.sleep(Math.min(time - pace.now(), this.watcher.pauseMs));
      await this.watcher.lookNow();
    }
  }

  /** Takes on Goals that are new or have pinned another config, and lets go of those that have closed. */
  private async reviewGoals() {
    const { session } = this.run.clone;
    const goals = await session.peek((tx) =>
      unique([...this.source.wanted(tx), ...this.drivers.keys()]).map((id) => ({
        id,
        goal: tx.state.goals.get(id)?.goal,
      })),
    );
    for (const id of this.passedOver.keys()) if (!goals.some((each) => each.id === id)) this.passedOver.delete(id);
    for (const { id, goal } of goals) {
      const driver = this.drivers.get(id);
      const isInUse =
        this.opening.has(id) ||
        driver?.working ||
        driver?.served.lineSearches.underWay ||
        this.jobs.all.some(({ current }) => current?.served.id === id);
      if (!goal || isInUse || this.failedToOpen || this.passedOver.stillHolds(goal) || this.closed.has(id)) continue;
      if (driver && goal.status === 'closed') {
        this.closed.add(id);
        await driver.served.removeTrees();
        await this.run.clone.trees.removeAbandonedWorkTrees(this.run.clone.folder, id);
      } else if (!driver?.served.isCurrent(goal)) this.opening.set(id, this.open(goal));
    }
  }

  private async open(goal: Goal) {
    const { id } = goal;
    try {
      const attempt = this.source.isOpenEnded && (await this.run.persist(() => this.passedOver.attemptAt(goal)));
      const served = await this.run.persist(() => this.source.open(id));
      if (served) {
        this.drivers.set(id, new GoalDriver(served));
        this.passedOver.delete(id);
        // No turn may start before it is known whether the Goal should stop.
        if (goal.stop_condition) await this.watcher.lookNow();
      } else if (attempt) {
        this.passedOver.set(id, attempt);
        this.drivers.delete(id);
      }
    } catch (error) {
      this.failedToOpen = { error };
    } finally {
      this.opening.delete(id);
      this.run.wake();
    }
  }

  /** One look at the state, and all that follows from it. Returns when to look again if nothing happens. */
  private async dispatch(): Promise<{ wakeAt: number; isRetrying: boolean }> {
    const { run, jobs } = this;
    const { session } = run.clone;
    await this.reviewGoals();
    // Leases come first: after the machine has slept, they must be renewed before their Todos are offered again.
    const renewals = await session.peek((tx) => jobs.review(tx));
    if (renewals.length) await session.write('turn renew', {}, (tx) => renewAll(tx, renewals, run.lease));

    const drivers = this.openDrivers.filter(({ served }) => !this.opening.has(served.id));
    for (const { served } of drivers) await served.reloadConfig().catch((error) => run.notice(messageOf(error)));
    // A pause that ends after this moment may still hold work back below, and so must wake the next round.
    const lookedAt = run.pace.now();
    const seen = await session.peek((tx) => {
      const goals = statusOf(tx).filter(({ goal_id }) => this.drivers.has(goal_id));
      const healthy = drivers.flatMap((driver) => {
        const g = tx.state.goals.get(driver.served.id);
        return g && g.goal.status !== 'closed' ? { driver, g } : [];
      });
      const gates = healthy.flatMap(({ g }) =>
        openGates(g)
          .sort(byAge)
          .map((gate) => ({
            goal_id: g.goal.id,
            id: gate.id,
            question: gate.question,
            choices: choicesOf(gate),
            takes_instead: takesInstead(gate),
          })),
      );
      const chores = healthy.map(({ driver, g }) => ({ driver, chores: choresOf(tx, g, driver.served) }));
      const waitS = Math.min(3600, ...healthy.map(({ g }) => backOff(tx, g).wake_after_s));
      // This changes the draft, so it comes last.
      const starts = jobs.mayStart() && !jobs.failure ? turnsToStart(tx, healthy, jobs.idle.length) : [];
      return { goals, gates, chores, waitS, starts };
    });
    this.latest = { goals: seen.goals, gates: seen.gates };
    for (const { driver, chores } of seen.chores) driver.drive(chores);
    for (const driver of seen.starts) jobs.assign(driver);
    await this.announceWaits(seen.goals);

    const pauses = [jobs, ...drivers].map(({ pausedUntil }) => pausedUntil).filter((until) => until > lookedAt);
    const leaseCheck = jobs.isAnyBusy ? durationMs(run.lease) / 4 : Number.POSITIVE_INFINITY;
    const wakeAt = Math.min(run.pace.now() + Math.min(seen.waitS * 1000, leaseCheck), ...pauses);
    return { wakeAt, isRetrying: pauses.length > 0 };
  }

  /** Reports each wait for a person, the clock or the outside once. */
  private async announceWaits(goals: GoalStatus[]) {
    for (const { goal_id, status, stopped_at, waiting_on } of goals) {
      if (status === 'blocked_health')
        this.run.notice(`Goal "${goal_id}" is invalid, and waits for "loopx doctor": ${stopped_at}`);
      for (const wait of waiting_on) {
        // The driver may be about to open the pull request, or to find that it has been merged.
        if (wait.kind === 'review' && this.drivers.get(goal_id)?.working) continue;
        // A second call to merge has the same words as the first.
        const isCall = wait.kind === 'review' && wait.todos.length === 0;
        const gate =
          wait.kind === 'gate'
            ? this.latest.gates.find((each) => each.goal_id === goal_id && each.id === wait.id)
            : undefined;
        const key = JSON.stringify([goal_id, wait.kind, wait.id, gate?.question ?? wait.what, isCall && wait.since]);
        if (wait.kind === 'agent' || wait.kind === 'runner' || this.announced.has(key)) continue;
        this.announced.add(key);
        this.run.emit({ kind: 'waiting', goal_id, wait, question: gate?.question });
        this.watcher.hurry();
        if (wait.delivery) await announceHandOver(this.run, goal_id);
      }
    }
  }

  async report(stopped: RunReport['stopped']): Promise<RunReport> {
    const { session } = this.run.clone;
    const goals = await session.peek((tx) =>
      statusOf(tx)
        .filter(({ goal_id }) => this.drivers.has(goal_id) || this.passedOver.has(goal_id))
        .map((status) => reportedGoal(tx, this.source.amend?.(status, tx.now) ?? status)),
    );
    return { ok: true, stopped, turns: this.jobs.turns, cost_usd: this.jobs.usage.cost_usd ?? null, goals };
  }
}

function renewAll(tx: Draft, turns: JobTurn[], lease: string) {
  for (const { served, agentId, turn } of turns) {
    const g = tx.state.goals.get(served.id);
    if (g) renewJobTurn(tx, g, agentId, turn.id, lease);
  }
  return {};
}

/** One entry for each turn that could start now, found by starting them on a draft that is thrown away. */
function turnsToStart(tx: Draft, goals: { driver: GoalDriver; g: GoalState }[], most: number): GoalDriver[] {
  const starts: GoalDriver[] = [];
  for (const { driver, g } of goals)
    while (
      starts.length < most &&
      startTurnOf(tx, g, driver.served, { id: 'trial', idlePeers: most - starts.length - 1 })
    )
      starts.push(driver);
  return starts;
}
