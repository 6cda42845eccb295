import type { Draft } from '../../core/draft.ts';
import { LoopxError, messageOf } from '../../core/errors.ts';
import type { Usage } from '../../core/limits/usage.ts';
import { sumUsage } from '../../core/limits/usage.ts';
import { FAILURE_LIMIT, reasonToStop } from '../../core/runner.ts';
import { durationMs, msBetween } from '../../core/time.ts';
import { goneCloneError } from '../clone/user-clone-gone.ts';
import type { JobHost } from '../job/job.ts';
import { Job } from '../job/job.ts';
import type { JobTurn } from '../job/job-turn.ts';
import type { RunContext } from './context.ts';
import type { GoalDriver } from './goal-driver.ts';

/** The jobs of one run: which are free, what they have used, and whether this machine keeps failing. */
export class Jobs implements JobHost {
  readonly all: Job[];
  turns = 0;
  usage: Usage = {};
  /** The time before which no turn starts, after a fault. */
  pausedUntil = 0;
  /** What ends the run, since a turn could be neither started nor ended. */
  failure?: { error: unknown };
  private readonly serving = new Set<Promise<void>>();
  private faults: number;
  private lastFaultMs = 0;

  constructor(private readonly run: RunContext) {
    this.faults = run.named?.memory.faults ?? 0;
    this.all = Array.from({ length: run.input.jobs ?? 1 }, (_, index) => new Job(index + 1, this));
  }

  get idle(): Job[] {
    return this.all.filter((job) => !job.isBusy);
  }

  get isAnyBusy(): boolean {
    return this.serving.size > 0;
  }

  idlePeers(job: Job): number {
    return this.all.filter((other) => other !== job && !other.current).length;
  }

  mayStart(): boolean {
    const { signal, pace, named, clone } = this.run;
    return !signal.aborted && pace.now() >= this.pausedUntil && (named?.mayStart() ?? !goneCloneError(clone.user));
  }

  /** Turns that ran side by side and failed alike count once, so that a short outage opens no Gate. */
  countFault(startedAtMs: number): boolean {
    if (startedAtMs < this.lastFaultMs) return false;
    this.lastFaultMs = Date.now();
    this.faults = (this.faults + 1) % FAILURE_LIMIT;
    this.pause(this.faults || 1);
    return this.faults === 0;
  }

  turnEnded(usage: Usage | undefined, isFault: boolean) {
    this.turns++;
    this.usage = sumUsage(this.usage, usage ?? {});
    if (!isFault) this.faults = 0;
    this.run.named?.remember({ faults: this.faults, unwritten: undefined });
  }

  private pause(failures: number) {
    this.pausedUntil = this.run.pace.now() + this.run.pace.pauseAfter(failures);
  }

  /** Sets a free job to work on a Goal. */
  assign({ served, lander }: GoalDriver) {
    const [job] = this.idle;
    if (!job) return;
    job.isBusy = true;
    const serving: Promise<void> = job
      .serve(served, lander)
      .catch((error: unknown) => {
        // A named agent has no other job that could go on, and an unknown model fails them all.
        if (this.run.named || (error instanceof LoopxError && error.code === 'unknown_model')) this.failure = { error };
        else this.run.notice(messageOf(error));
        this.pause(1);
      })
      .finally(() => {
        job.isBusy = false;
        this.serving.delete(serving);
        this.run.wake();
      });
    this.serving.add(serving);
  }

  /** Stops the turns whose work has been taken away or blocked, and gives those whose leases are half over. */
  review(tx: Draft): JobTurn[] {
    return this.all.flatMap(({ current }) => {
      const g = current && tx.state.goals.get(current.served.id);
      const agent = current && g?.agents.get(current.agentId);
      if (!current || !g || !agent) return [];
      const reason = reasonToStop(tx, g, agent, current.turn);
      if (reason) current.stop(new LoopxError('turn_stopped', `The runner stopped the agent, because ${reason}.`));
      const isOurs = !reason && agent.turn?.id === current.turn.id;
      return isOurs && msBetween(tx.now, agent.turn?.expires_at ?? '') < durationMs(this.run.lease) / 2 ? current : [];
    });
  }

  /** Stops the agents, and waits until what they left has been pushed and recorded. */
  async stop() {
    for (const job of this.all) job.current?.stop(new LoopxError('interrupted', 'The run was stopped.'));
    await Promise.all(this.serving);
  }
}
