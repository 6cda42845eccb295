/** `turn loop` and `turn run-once`: the engine of `loopx run`, with one job and a named agent. */

import { channelWarning } from '../../app/notice/channels.ts';
import { startSandbox } from '../../app/session/sandbox.ts';
import type { Reply, Session } from '../../app/session/session.ts';
import type { Decision } from '../../core/decision.ts';
import { EXIT, invalid, isForgeOutage, isOutage, LoopxError } from '../../core/errors.ts';
import { durationMs } from '../../core/time.ts';
import { DEFAULT_LEASE } from '../../core/todo/lease.ts';
import type { TurnEnd } from '../../core/turn/finish.ts';
import type { Sandbox } from '../../exec/sandbox/sandbox.ts';
import { tailOf } from '../../system/log-file.ts';
import { openPrivateClone } from '../clone/private-clone.ts';
import { goneCloneError } from '../clone/user-clone-gone.ts';
import { returnFromEarlierTurn } from '../job/chat-head.ts';
import { OpenedGoals } from '../start/goal-source.ts';
import { requireNewEnoughGit } from '../start/input.ts';
import { RunContext } from '../supervisor/context.ts';
import type { RunHooks } from '../supervisor/options.ts';
import { Supervisor } from '../supervisor/supervisor.ts';
import { carryingOn, sameCommand } from './again.ts';
import { Caller } from './caller.ts';
import { chooseAgents } from './choose-agents.ts';
import { lockRunner } from './lock.ts';
import { LoopAgent, needsMending, type TakenTurn } from './loop-agent.ts';
import type { RunOptions, TurnReport } from './options.ts';
import { attendOnce, decisionOf } from './wait.ts';

export interface LoopReport extends Reply, Decision {
  stopped: 'closed' | 'paused' | 'max_turns' | 'max_time' | 'interrupted';
  turns: number;
  spent: number;
}

async function asOnlyRunner<T>(session: Session, options: RunOptions, work: (caller: Caller) => Promise<T>) {
  if (!session.repo.top)
    throw invalid(
      'no_work_tree',
      'An agent needs a work tree, and this repository is bare.',
      'git worktree add ../work',
    );
  const [caller] = await Promise.all([Caller.open(session, options), requireNewEnoughGit(session.repo.git)]);
  const release = lockRunner(session.repo, caller.goalId, caller.agentId);
  return returnFromEarlierTurn(session, (text) => caller.notice(text))
    .then(() => work(caller))
    .finally(release);
}

function hooksOf(caller: Caller): RunHooks {
  const { on_event, loopx, relay, lease = DEFAULT_LEASE, poll } = caller.options;
  return {
    loopx,
    relay,
    pace: { ...caller.paceSettings, lease, pollMs: poll ? durationMs(poll) : undefined },
    on_event(event) {
      if (event.kind === 'notice' || event.kind === 'started') on_event?.(event);
      if (event.kind === 'landed') caller.notice(`${event.todos.join(', ')}: landed on ${event.into}`);
    },
  };
}

/** Runs the supervisor until the agent says that it is over. The user's clone then learns of the state as it is now. */
async function superviseIn(sandbox: Sandbox | undefined, caller: Caller, agent: LoopAgent) {
  const { session: user, options, pace } = caller;
  const clone = await pace.persist(() => openPrivateClone(user, sandbox), agent.endsAt);
  const run = new RunContext(
    clone,
    { timeout: options.timeout, sandbox: options.sandbox },
    hooksOf(caller),
    user.options.signal,
    agent,
  );
  const goals = new OpenedGoals(run, user);
  try {
    await run.persist(() => clone.session.store.head());
    await new Supervisor(run, goals.named(agent)).supervise();
  } finally {
    goals.release();
    const learning = goneCloneError(user.repo) ? undefined : user.store.head().catch(() => undefined);
    await Promise.all([clone.trees.removeTrialTrees(), learning]);
  }
}

async function supervise(caller: Caller, agent: LoopAgent) {
  const confined = await startSandbox(caller.session, caller.options.sandbox);
  await superviseIn(confined?.sandbox, caller, agent).finally(confined?.close);
}

/** The report, or its failure as an error that carries the report and the log. */
function reportOrThrow(taken: TakenTurn): TurnReport {
  const { failure, ...report } = taken.report;
  if (!failure) return report;
  const next = taken.error?.next.length ? taken.error.next : ['loopx status'];
  const facts = { log: report.log, output: tailOf(report.log), ...taken.error?.facts, recorded: report };
  throw new LoopxError(failure.code, failure.message, {
    exit: needsMending(taken) ? EXIT.input : EXIT.refused,
    next,
    facts,
  });
}

function withKeptResult(error: LoopxError, caller: Caller): LoopxError {
  const message = `${error.message} The turn's result is kept on this machine, and the next run writes it back without the agent.`;
  const next = [sameCommand('run-once', caller)];
  return new LoopxError(error.code, message, { exit: error.exit, next, facts: { ...error.facts, kept: true } });
}

/** One turn: decide, claim, run the agent, validate, write back once. With nothing to run it gives the decision. */
export function runOnce(session: Session, options: RunOptions = {}): Promise<TurnReport | (Reply & Decision)> {
  return asOnlyRunner(session, options, async (caller) => {
    const { op_id } = session.options;
    const decisionNow = async () => carryingOn('run-once', caller, await decisionOf(caller.session));
    const receipt = op_id && (await session.store.history(await session.store.head())).receipt(op_id);
    if (receipt) {
      const { outcome, spent } = receipt.result as Partial<TurnEnd>;
      return { ...(await decisionNow()), op_id, outcome, spent, changed: false };
    }
    const agent = new LoopAgent(caller, await chooseAgents(caller), options, { opId: op_id });
    try {
      await attendOnce(caller);
      const decision = await decisionOf(caller.session);
      const mayLand = await caller.session.peek((tx) => !!tx.state.goals.get(caller.goalId)?.goal.config);
      if (!decision.should_run && !mayLand) return decision;
      await supervise(caller, agent);
    } catch (error) {
      throw isOutage(error) && agent.memory.unwritten ? withKeptResult(error, caller) : error;
    }
    const { last } = agent;
    if (last?.error && (isOutage(last.error) || isForgeOutage(last.error))) throw withKeptResult(last.error, caller);
    // A usage limit is no failure. The decision says how long to wait.
    if (!last || last.report.failure?.code === 'usage_limit') return decisionNow();
    return reportOrThrow({
      ...last,
      report: { ...last.report, next: carryingOn('run-once', caller, last.report.next) },
    });
  });
}

/** Takes turns until the Goal is closed or paused, or a limit is reached. It sleeps through waits and outages. */
export function runLoop(session: Session, options: RunOptions = {}): Promise<LoopReport> {
  return asOnlyRunner(session, options, async (caller) => {
    const { session: user, goalId } = caller;
    const agent = new LoopAgent(caller, await chooseAgents(caller), options);
    caller.notice(...(await user.peek((tx) => channelWarning(user, tx, tx.state.goals.get(goalId)))));
    if (!(await caller.hasStopped(user, await decisionOf(user))))
      await supervise(caller, agent).catch((error: unknown) => {
        if (!caller.isInterrupted && !(caller.isTimeUp && isOutage(error))) throw error;
      });
    if (agent.isHalted && agent.last && needsMending(agent.last)) reportOrThrow(agent.last);

    const reasons = {
      closed: await user.peek((tx) => tx.state.goals.get(goalId)?.goal.status === 'closed'),
      interrupted: caller.isInterrupted || agent.isHalted,
      max_time: caller.isTimeUp,
      max_turns: agent.hasTakenAllTurns,
      paused: true,
    };
    const stopped = Object.entries(reasons).find(([, holds]) => holds)?.[0] as LoopReport['stopped'];
    return { ...carryingOn('loop', caller, await decisionOf(user)), turns: agent.turns, spent: agent.spent, stopped };
  });
}
