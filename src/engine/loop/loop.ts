import { channelWarning } from '../../app/notice/channels.ts';
import type { Reply, Session } from '../../app/session/session.ts';
import type { Decision } from '../../core/decision.ts';
import { EXIT, invalid, isOutage, LoopxError, messageOf } from '../../core/errors.ts';
import type { TurnEnd } from '../../core/turn/finish.ts';
import { tailOf } from '../../system/log-file.ts';
import { chooseAgent } from './choose-agent.ts';
import { isSetUpFault } from './end-turn.ts';
import { lockRunner } from './lock.ts';
import type { RunOptions, TurnReport } from './options.ts';
import { Runner } from './runner.ts';
import { type TakenTurn, takeTurn, writeBackUnwritten } from './turn.ts';
import { decisionOf, Watch } from './wait.ts';

export interface LoopReport extends Reply, Decision {
  stopped: 'closed' | 'paused' | 'max_turns' | 'max_time' | 'interrupted';
  turns: number;
  spent: number;
}

async function withRunner<T>(session: Session, options: RunOptions, work: (run: Runner) => Promise<T>): Promise<T> {
  if (!session.repo.top)
    throw invalid(
      'no_work_tree',
      'An agent needs a work tree, and this repository is bare.',
      'git worktree add ../work',
    );
  const run = await Runner.open(session, options);
  const release = lockRunner(session.repo, run.goalId, run.agentId);
  try {
    return await work(run);
  } finally {
    release();
  }
}

/** The report, or its failure as an error that carries the report and the log. */
function reportOrThrow(taken: TakenTurn): TurnReport {
  const { failure, ...report } = taken.report;
  if (!failure) return report;
  const next = taken.error?.next.length ? taken.error.next : ['loopx status'];
  const facts = { log: report.log, output: tailOf(report.log), ...taken.error?.facts, recorded: report };
  throw new LoopxError(failure.code, failure.message, {
    exit: isSetUpFault(taken.error) ? EXIT.input : EXIT.refused,
    next,
    facts,
  });
}

/** One turn: decide, claim, run the agent, validate, write back once. With nothing to run it gives the decision. */
export function runOnce(session: Session, options: RunOptions = {}): Promise<TurnReport | (Reply & Decision)> {
  return withRunner(session, options, async (run) => {
    try {
      const resumed = await writeBackUnwritten(run);
      if (resumed) return reportOrThrow(resumed);
      const { op_id } = session.options;
      const receipt = op_id && (await session.store.history(await session.store.head())).receipt(op_id);
      if (receipt && receipt.command !== 'turn start') {
        const { outcome, spent } = receipt.result as Partial<TurnEnd>;
        return { ...(await decisionOf(run)), op_id, outcome, spent, changed: false };
      }
      await new Watch(run).attend();
      const take = () => takeTurn(run, { resume: options.resume, op_id: receipt ? undefined : op_id });
      let taken = await take();
      // A usage limit is no failure. The next preset takes the turn, or else the decision says how long to wait.
      for (let left = run.agents.length - 1; 'report' in taken && taken.error?.code === 'usage_limit'; left--)
        taken = left > 0 ? await take() : await decisionOf(run);
      return 'report' in taken ? reportOrThrow(taken) : taken;
    } catch (error) {
      if (!isOutage(error) || !run.memory.unwritten) throw error;
      const message = `${error.message} The turn's result is kept in this work tree, and the next run writes it back without the agent.`;
      const next = [`loopx turn run-once --goal-id ${run.goalId} --agent-id ${run.agentId}`];
      throw new LoopxError(error.code, message, { exit: error.exit, next, facts: { ...error.facts, kept: true } });
    }
  });
}

/** Takes turns until the Goal is closed or paused, or a limit is reached. It sleeps through waits and outages. */
export function runLoop(session: Session, options: RunOptions = {}): Promise<LoopReport> {
  return withRunner(session, options, async (run) => {
    await chooseAgent(run);
    run.notice(...(await run.session.peek((tx) => channelWarning(run.session, tx, tx.state.goals.get(run.goalId)))));
    const watch = new Watch(run);
    const tally = { turns: 0, spent: 0 };
    const reasonToEnd = () => run.over ?? (tally.turns >= (options.max_turns ?? Infinity) ? 'max_turns' : undefined);
    let stopped: LoopReport['stopped'] | undefined;
    for (let outages = 0; !stopped; stopped ??= reasonToEnd()) {
      try {
        let taken = await writeBackUnwritten(run);
        if (!taken && (await watch.untilRunnable()).scheduler.action === 'stop') break;
        const next =
          taken || reasonToEnd() ? undefined : await takeTurn(run, { resume: options.resume && !tally.turns });
        if (next && 'report' in next) taken = next;
        outages = 0;
        if (!taken) continue;
        // The person who typed the command is still there to mend it.
        if (tally.turns === 0 && isSetUpFault(taken.error)) reportOrThrow(taken);
        tally.turns++;
        tally.spent += taken.report.spent;
        if (taken.error?.code === 'interrupted') stopped = 'interrupted';
        else if (run.memory.failures && !reasonToEnd()) await run.backOff(run.memory.failures);
      } catch (error) {
        if (run.signal?.aborted) continue;
        if (!isOutage(error) && (error as LoopxError).code !== 'blocked_health') throw error;
        run.notice(`${messageOf(error)} The runner keeps trying.`);
        await run.backOff(++outages);
      }
    }
    const decision = await decisionOf(run);
    const closed = await run.session.peek((tx) => tx.state.goals.get(run.goalId)?.goal.status === 'closed');
    return { ...decision, ...tally, stopped: closed ? 'closed' : (stopped ?? run.over ?? 'paused') };
  });
}
