import type { Draft } from '../../core/draft.ts';
import { kindOf } from '../../core/error-codes.ts';
import { LoopxError, messageOf } from '../../core/errors.ts';
import { openQuestion } from '../../core/gate/ask.ts';
import { openGates } from '../../core/gate/blocking.ts';
import { askAboutLanding } from '../../core/landing/land.ts';
import { awaitedHandover, readyToLand } from '../../core/landing/standing.ts';
import type { Agent, GoalState } from '../../core/model.ts';
import { FAILURE_LIMIT } from '../../core/runner.ts';
import { freeAbandonedTurns } from '../../core/turn/job.ts';
import { waitAtMost } from '../../system/timer.ts';
import { failureOf } from '../job/job-turn.ts';
import { publishHandover } from '../landing/goal-pull.ts';
import { Lander } from '../landing/lander.ts';
import { LandingGoal } from '../landing/landing-goal.ts';
import { isWaitedOut } from '../pace.ts';
import type { RunContext } from './context.ts';
import { hasDied } from './machine.ts';
import type { ServedGoal } from './served-goal.ts';

/** A remote may refuse a push once or twice by chance. */
const REFUSAL_LIMIT = 3;

/** Work that becomes ready within this time shares a landing, and so one run of the checks and one push. */
const GATHER_MS = 1000;

/** An outage has no limit. Git may fail on this machine for landings alone, so a Gate about that can still be written. */
export function failuresBeforeAsking(error: unknown): number {
  if (!(error instanceof LoopxError) || kindOf(error).fault === 'machine') return FAILURE_LIMIT;
  if (isWaitedOut(error)) return Number.POSITIVE_INFINITY;
  return error.facts.ref ? REFUSAL_LIMIT : FAILURE_LIMIT;
}

/** What the state asks of one Goal's driver. */
export interface Chores {
  hasReadyWork: boolean;
  hasRevert: boolean;
  hasAbandonedTurns: boolean;
  /** The hand-over that lacks a pull request, or whose text is out of date. */
  unpublished?: string;
  /** What in the state, besides the tips, calls for another look at the base branch. */
  baseFacts: string;
  isLandingHeld: boolean;
  recordedTip?: string;
  /** The driver was opened for the Goal as it is now. */
  isCurrent: boolean;
}

/** A named agent takes its own open turn up again, and so loses nothing of it. */
const hasLostRunner = ({ process, named }: RunContext, { id, turn }: Agent) =>
  id !== named?.actor.id && !!turn?.process && hasDied(process, turn.process);

/** An open pull request must also say so when the call to merge no longer stands, and then how far the work is. */
function versionOfHandover(g: GoalState): string | undefined {
  const { handover } = g.progress;
  // The state has no record of a merge request on GitLab.
  const mayBeOpen = handover && ['open', 'unknown'].includes(g.pulls.get(String(handover.pr))?.state ?? 'unknown');
  const standing = [handover?.since, g.progress.done, g.todos.size, openGates(g).map(({ id }) => id)];
  return awaitedHandover(g)?.since ?? (mayBeOpen && !handover.merged ? JSON.stringify(standing) : undefined);
}

export function choresOf(tx: Draft, g: GoalState, served: ServedGoal): Chores {
  return {
    hasReadyWork: readyToLand(g, tx.now).length > 0,
    hasRevert: !!g.progress.reverting,
    hasAbandonedTurns: [...g.agents.values()].some((agent) => hasLostRunner(served.run, agent)),
    unpublished: versionOfHandover(g),
    baseFacts: JSON.stringify([
      g.progress.handover && [g.progress.tip, !awaitedHandover(g), g.progress.handover.tried_base],
      [...g.gates.values()].flatMap(({ origin, status }) => (origin?.kind === 'rewritten_base' ? status : [])),
    ]),
    isLandingHeld: g.goal.status !== 'active' || !!openQuestion(g, 'landing'),
    recordedTip: g.progress.tip,
    isCurrent: served.isCurrent(g.goal),
  };
}

/** Does the work of one Goal that needs no agent, one piece at a time: landing, the base branch and the pull request. */
export class GoalDriver {
  /** Only a Goal whose work lands has one. */
  readonly lander?: Lander;
  /** The piece that is under way. */
  working?: Promise<void>;
  /** The time before which nothing is tried, after a failure. */
  pausedUntil = 0;
  private failures = 0;
  private published?: string;
  /** The tips of `into` and the base branch that were last compared. */
  private compared?: string;

  constructor(readonly served: ServedGoal) {
    this.lander = served instanceof LandingGoal ? new Lander(served) : undefined;
  }

  private nextPiece(chores: Chores): (() => Promise<unknown>) | undefined {
    const { lander } = this;
    const { run, session } = this.served;
    if (chores.hasAbandonedTurns)
      return () =>
        session.change(
          'run recover',
          {},
          (tx, g) => freeAbandonedTurns(tx, g, (agent) => hasLostRunner(run, agent)) ?? {},
        );
    // With another config pinned, this driver's commands are out of date, and a new one will take its place.
    if (!lander || chores.isLandingHeld || !chores.isCurrent) return undefined;
    const { into, base } = lander.served.branches;
    const [tip, baseTip] = [run.branches.tip(into), run.branches.tip(base)];
    if (chores.hasRevert) return () => lander.revert();
    if (chores.hasReadyWork)
      return () => waitAtMost(GATHER_MS, this.served.todoTurns.allEnded()).then(() => lander.landOnce());
    const comparing = `${baseTip} ${tip === chores.recordedTip ? '' : tip} ${chores.baseFacts}`;
    if (comparing !== this.compared)
      return async () => {
        await lander.catchUpWithBase();
        this.compared = comparing;
      };
    if (!chores.unpublished || chores.unpublished === this.published) return undefined;
    return async () => {
      await publishHandover(lander.served);
      this.published = chores.unpublished;
    };
  }

  /** Starts the next piece, unless one is under way. */
  drive(chores: Chores) {
    const piece = this.working || this.served.run.pace.now() < this.pausedUntil ? undefined : this.nextPiece(chores);
    if (!piece) return;
    this.working = piece()
      .then(
        () => {
          this.failures = 0;
        },
        (error: unknown) => this.failed(error),
      )
      .finally(() => {
        this.working = undefined;
        this.served.run.wake();
      });
  }

  /** An outage is waited out. A step that keeps failing goes to a person with the real error. */
  private async failed(error: unknown) {
    const { run, session } = this.served;
    if (run.signal.aborted || (await run.mender.explains(error))) return;
    const { message } = failureOf(error);
    run.notice(message);
    this.pausedUntil = run.pace.now() + run.pace.pauseAfter(++this.failures);
    if (this.failures < failuresBeforeAsking(error)) return;
    [this.failures, this.pausedUntil] = [0, 0];
    await session
      .change('run fail', { message }, (tx, g) => askAboutLanding(tx, g, message) ?? {})
      .catch((lost: unknown) => {
        run.notice(messageOf(lost));
        this.pausedUntil = run.pace.now() + run.pace.pauseAfter(FAILURE_LIMIT);
      });
  }
}
