import type { Session } from '../../app/session/session.ts';
import { deliveryOf } from '../../core/delivery.ts';
import type { Draft } from '../../core/draft.ts';
import { kindOf } from '../../core/error-codes.ts';
import { LoopxError, refused } from '../../core/errors.ts';
import { healthyGoal, openGoalIds } from '../../core/goal/select.ts';
import type { Goal } from '../../core/model.ts';
import type { GoalStatus } from '../../core/status.ts';
import type { Wait } from '../../core/wait/waits.ts';
import { oneAtATime } from '../../system/one-at-a-time.ts';
import { tryGoalLock } from '../../workspace/clone/folders.ts';
import { isWaitedOut } from '../pace.ts';
import type { RunContext } from '../supervisor/context.ts';
import type { NamedAgent } from '../supervisor/named-agent.ts';
import { folderNameOf, type ServedGoal } from '../supervisor/served-goal.ts';
import type { GoalSource } from '../supervisor/supervisor.ts';
import { announceCeiling } from './limits.ts';
import { openGoal } from './open-goal.ts';
import type { GoalRequest } from './request.ts';
import { requestFor } from './request.ts';
import { openUnpinnedGoal } from './unpinned-goal.ts';

/** The setting of the user's clone by which they have agreed, once, to work that comes from issues. */
const ISSUES_SETTING = 'loopx.issues';

/** Whether `--all` may take Goals made from issues, whose text anybody could have written. */
async function mayTakeIssues(
  ask: RunContext['hooks']['ask'],
  { repo, options: { env } }: Session,
  goal: Goal,
): Promise<boolean> {
  if (env.GITHUB_ACTIONS === 'true' || (await repo.git.maybe(['config', '--type=bool', ISSUES_SETTING])) === 'true')
    return true;
  const question = `Goal "${goal.id}" comes from issue #${goal.issue}. May agents on this machine work on Goals from issues, now and later?`;
  const agreed = (await ask?.(question, ['yes', 'no'])) === 'yes';
  if (agreed) await repo.git.text(['config', ISSUES_SETTING, 'true']);
  return agreed;
}

/** A Goal from an issue that this machine may not take waits for the person here, and not for an agent. */
function awaitingConsent(status: GoalStatus, now: string): GoalStatus {
  if (status.next_actor.kind !== 'agent') return status;
  const [who, action] = ['you', `git config ${ISSUES_SETTING} true`];
  const what = 'your consent that agents on this machine work on Goals from issues';
  const wait: Wait = { kind: 'gate', id: 'issues', who, since: now, what, todos: [], action };
  return { ...status, waiting_on: [wait, ...status.waiting_on], next_actor: { kind: 'user', who, action } };
}

/** Opens Goals for one run, and makes it the only run of each in this clone. */
export class OpenedGoals {
  private readonly locks = new Map<string, () => void>();

  constructor(
    private readonly run: RunContext,
    private readonly user: Session,
  ) {
    // The locks lie beside the private clone, and may have been deleted with it.
    run.mender.onMended = () => {
      for (const [id, release] of this.locks) {
        release();
        const lock = tryGoalLock(run.clone.folder, folderNameOf(run, id));
        if ('release' in lock) this.locks.set(id, lock.release);
        else run.stop();
      }
    };
  }

  private lock(id: string) {
    if (this.locks.has(id)) return;
    const lock = tryGoalLock(this.run.clone.folder, folderNameOf(this.run, id));
    if ('release' in lock) return void this.locks.set(id, lock.release);
    const { pid, since } = lock.holder;
    throw refused(
      'runner_active',
      `Process ${pid} has been running Goal "${id}" from this clone since ${since}. For more jobs, stop it and raise -j.`,
      'loopx status',
    );
  }

  async open(request: GoalRequest, id: string): Promise<ServedGoal> {
    this.lock(id);
    const served = await openGoal(this.run, this.user, request, id);
    await announceCeiling(served);
    return served;
  }

  release() {
    for (const release of this.locks.values()) release();
  }

  /** Serves one Goal, which has been opened already. */
  only(first: ServedGoal): GoalSource {
    let unused: ServedGoal | undefined = first;
    return {
      isOpenEnded: false,
      wanted: () => [first.id],
      open: async (id) => {
        // The flags apply only to the first opening, so that they do not undo a config that somebody pins later.
        const served = unused ?? (await this.open(requestFor(id), id));
        Object.assign(this.run.input, { test: undefined, setup: undefined, build: undefined, budget_usd: undefined });
        unused = undefined;
        return served;
      },
    };
  }

  /** Serves one Goal for a named agent, with whichever delivery that Goal has. */
  named(agent: NamedAgent): GoalSource {
    const { run } = this;
    return {
      isOpenEnded: false,
      wanted: () => [agent.goalId],
      open: async (id) => {
        const { goal } = await run.clone.session.peek((tx) => healthyGoal(tx.state, id));
        if (deliveryOf(goal) === 'landing') return this.open(requestFor(id), id);
        this.lock(id);
        const served = await openUnpinnedGoal(run, agent, goal);
        await announceCeiling(served);
        return served;
      },
    };
  }

  /** Serves every open Goal. One that cannot be served is reported, and holds no other up. */
  all(): GoalSource {
    const { run, user } = this;
    // A new Goal runs `setup` and may ask a question, and one that has been prepared does not wait for that.
    const [consenting, preparing, resuming] = [oneAtATime(), oneAtATime(), oneAtATime()];
    // A further try of one of these neither asks about issues again nor ends the run.
    const leftAlone = new Set<string>();
    const lackingConsent = new Set<string>();
    return {
      isOpenEnded: true,
      amend: (status, now) => (lackingConsent.has(status.goal_id) ? awaitingConsent(status, now) : status),
      wanted: (tx) => openGoalIds(tx.state),
      open: async (id) => {
        const { goal } = await run.clone.session.peek((tx) => healthyGoal(tx.state, id));
        const ask = leftAlone.has(id) ? undefined : run.hooks.ask;
        if (goal.issue && !(await consenting(() => mayTakeIssues(ask, user, goal)))) {
          leftAlone.add(id);
          lackingConsent.add(id);
          run.notice(
            `Goal "${id}" comes from an issue, and is left alone. To take such Goals, run: git config ${ISSUES_SETTING} true`,
          );
          return undefined;
        }
        lackingConsent.delete(id);
        const inTurn = goal.config ? resuming : preparing;
        return inTurn(() => this.open(requestFor(id), id)).catch(async (error: unknown) => {
          if (!(error instanceof LoopxError) || isWaitedOut(error)) throw error;
          // Without an agent or a check no Goal can be served, except one that has pinned a config of its own.
          const mayConcernAll = kindOf(error).stops === 'run' && !leftAlone.has(id);
          if (mayConcernAll && !(await run.clone.session.peek((tx) => isAnotherPrepared(tx, id)))) throw error;
          leftAlone.add(id);
          run.notice(`Goal "${id}" is left alone. ${error.message}${error.next[0] ? ` Next: ${error.next[0]}` : ''}`);
          return undefined;
        });
      },
    };
  }
}

const isAnotherPrepared = (tx: Draft, id: string) =>
  openGoalIds(tx.state).some((other) => other !== id && tx.state.goals.get(other)?.goal.config);
