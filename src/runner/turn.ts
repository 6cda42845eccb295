import { closeGoal } from '../app/goal/close.ts';
import type { Reply } from '../app/session/session.ts';
import { writeBack } from '../app/turn/finish.ts';
import { startTurn } from '../app/turn/start.ts';
import { requireAgent } from '../core/agent.ts';
import type { Decision } from '../core/decision.ts';
import { LoopxError } from '../core/errors.ts';
import type { Turn } from '../core/model.ts';
import { FAILURE_LIMIT } from '../core/runner.ts';
import { agentFor, openLog, runAgent } from './agent.ts';
import { agentsEnding, giveUp, NOTHING, reportOn, type TurnOutcome } from './ending.ts';
import { judgeTurn } from './judge.ts';
import { keepTurn } from './keeper.ts';
import type { RunnerAgent, TurnReport } from './options.ts';
import { blocksWrites } from './outage.ts';
import { beforeTurn, publish } from './publish.ts';
import type { Runner, UnwrittenTurn } from './runner.ts';
import { turnContextOf } from './steps.ts';

export interface TakenTurn {
  report: TurnReport;
  /** What failed the turn, with its log and next commands. */
  error?: LoopxError;
}

/** Faults of the set-up and not of the work. They are tried again after a pause, and then go to a person. */
const isRunnerFault = ({ code }: LoopxError, turn: Turn) =>
  /^(agent|before_turn|publish)_|^work_tree_dirty$/.test(code) || (!turn.todo && code !== 'turn_stopped');

const isOpen = ({ session }: Runner, turn: Turn) =>
  session.peek((tx) => requireAgent(tx, session.goal(tx)).turn?.id === turn.id);

/** Work that the agent recorded itself is published too, but the turn stands whatever comes of that. */
async function endedByAgent(run: Runner, kept: UnwrittenTurn, signal: AbortSignal): Promise<TurnOutcome> {
  const ending = await agentsEnding(run, kept);
  if (!ending) throw new LoopxError('turn_stopped', `Turn "${kept.turn.id}" was ended from elsewhere.`);
  if (run.config.publish && kept.turn.todo && ending.spent && !ending.failure) {
    const { todo } = await turnContextOf(run, kept.turn);
    const done = ending.outcome !== 'progress';
    const work = { summary: (done ? todo?.summary : todo?.notes.at(-1)?.text) ?? '', done };
    await publish(run, kept.turn, work, signal).catch((error: Error) => run.notice(error.message));
  }
  return ending;
}

/** The audit needs no model, unless the work tree has to be moved and no `before_turn` does that. */
async function audit(run: Runner, signal: AbortSignal, askAgent?: () => Promise<unknown>): Promise<TurnOutcome> {
  try {
    return { ...(await closeGoal(run.session.with({ signal }))), outcome: 'done', spent: 0 };
  } catch (error) {
    if (!askAgent || (error as LoopxError).code !== 'code_missing') throw error;
    await askAgent();
    await run.refresh();
    return { ...NOTHING, outcome: 'progress' };
  }
}

/** From the agent's exit to the writeback. Each stage is kept on disk first, so an outage repeats none of them. */
async function conclude(run: Runner, kept: UnwrittenTurn, signal: AbortSignal): Promise<TurnOutcome> {
  if (kept.failure) throw new LoopxError(kept.failure.code, kept.failure.message, { next: kept.failure.next });
  if (!kept.result) {
    if (!(await isOpen(run, kept.turn))) return endedByAgent(run, kept, signal);
    if (kept.turn.kind === 'audit') return audit(run, signal);
    run.remember({ kept });
    kept.result = await judgeTurn(run, kept, signal);
    run.remember({ kept });
  }
  return writeBack(run.session.with({ op_id: kept.op_id }), kept.result.input, kept.result.validation);
}

async function runAgentAndConclude(
  run: Runner,
  agent: RunnerAgent,
  kept: UnwrittenTurn,
  packet: string,
  signal: AbortSignal,
): Promise<TurnOutcome> {
  const { turn } = kept;
  const advice = await beforeTurn(run, turn, signal);
  const askAgent = async () => {
    try {
      kept.summary = await runAgent(run, agent, turn, advice ? `${advice}\n${packet}` : packet, signal).finally(() =>
        run.requireClone(),
      );
    } catch (error) {
      // Once the agent has ended the turn, how its process ends changes nothing.
      if ((error as LoopxError).code !== 'agent_failed' || (await isOpen(run, turn))) throw error;
    }
  };
  if (turn.kind !== 'audit') await askAgent();
  else {
    const ending = await audit(run, signal, run.config.before_turn ? undefined : askAgent);
    if (ending.outcome === 'done') return ending;
  }
  return conclude(run, kept, signal);
}

/** Sees one turn to its end, whatever goes wrong in it. Only an outage is thrown, and that loses nothing. */
async function superviseTurn(
  run: Runner,
  kept: UnwrittenTurn,
  work: (signal: AbortSignal) => Promise<TurnOutcome>,
): Promise<TakenTurn> {
  const keeper = keepTurn(run, kept.turn);
  let error: LoopxError | undefined;
  let failures = 0;
  const ending = await work(keeper.signal)
    .finally(keeper.stop)
    .catch((thrown: unknown): TurnOutcome | Promise<TurnOutcome> => {
      run.requireClone();
      const recorded = thrown instanceof LoopxError && (thrown.facts.recorded as Partial<TurnOutcome> | undefined);
      const cause = keeper.signal.aborted && !recorded && !kept.result ? keeper.signal.reason : thrown;
      if (!(cause instanceof LoopxError) || blocksWrites(cause)) throw cause;
      error = cause;
      if (recorded) return { ...NOTHING, ...recorded, failure: { code: cause.code, message: cause.message } };
      if (cause.code !== 'interrupted' && isRunnerFault(cause, kept.turn)) failures = run.memory.failures + 1;
      return giveUp(run, kept, cause, failures);
    });
  run.remember({ kept: undefined, failures: failures % FAILURE_LIMIT });
  const report = await reportOn(run, kept.turn, ending);
  run.emit({ kind: 'ended', report });
  run.notice(...(ending.warnings ?? []));
  return { report, error };
}

/** Writes back the turn that an outage left behind, if there is one. */
export async function writeBackUnwritten(run: Runner): Promise<TakenTurn | undefined> {
  const { kept } = run.memory;
  return kept && superviseTurn(run, kept, (signal) => conclude(run, kept, signal));
}

/** Decides, claims, runs the agent, judges and writes back. With nothing to run it gives the decision. */
export async function takeTurn(
  run: Runner,
  { resume = false, op_id = '' } = {},
): Promise<TakenTurn | (Reply & Decision)> {
  const agent = await agentFor(run);
  const { turn, packet, ...started } = await startTurn(run.session, { lease: run.options.lease, resume, runner: true });
  if (!turn || !packet) return started;
  run.notice(...(started.warnings ?? []));
  run.emit({ kind: 'started', turn, log: openLog(run, turn) });
  const kept: UnwrittenTurn = { turn, revision: started.revision, op_id: op_id || `finish-${turn.id}` };
  return superviseTurn(run, kept, (signal) => runAgentAndConclude(run, agent, kept, packet, signal));
}
