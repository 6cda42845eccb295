/** One turn under a runner, from the claim to the report. */

import { packetOf } from '../../app/packet/packet.ts';
import type { Reply } from '../../app/session/session.ts';
import { notingEdits, takeOverLeftEdits } from '../../app/todo/left-edits.ts';
import { writeBack } from '../../app/turn/finish.ts';
import { startTurn } from '../../app/turn/start.ts';
import type { Decision } from '../../core/decision.ts';
import { blocksWrites } from '../../core/error-codes.ts';
import { LoopxError } from '../../core/errors.ts';
import type { Turn } from '../../core/model.ts';
import { FAILURE_LIMIT } from '../../core/runner.ts';
import { auditNeedsAgent, closeByAudit } from './audit.ts';
import { callAgent } from './call-agent.ts';
import { chooseAgent } from './choose-agent.ts';
import type { TurnOutcome } from './end-turn.ts';
import { isBlameless, NO_PROGRESS, outcomeByAgent, recordFailure, reportOn } from './end-turn.ts';
import { applyLimits } from './limits.ts';
import type { RunnerAgent, TurnReport } from './options.ts';
import type { Runner, UnwrittenTurn } from './runner.ts';
import { turnContextOf } from './steps/context.ts';
import { beforeTurn, publish, takeWorkTree } from './steps/steps.ts';
import { applyResultFile, validateWork } from './validate-work.ts';
import { watchTurn } from './watch-turn.ts';

export interface TakenTurn {
  report: TurnReport;
  /** What failed the turn, with its log and next commands. */
  error?: LoopxError;
}

/** Faults of the set-up and not of the work. They are tried again after a pause, and then go to a person. */
const isRunnerFault = (error: LoopxError, turn: Turn) =>
  /^(agent|before_turn|publish)_|^(work_tree_dirty|no_code_remote)$/.test(error.code) ||
  (!turn.todo && error.code !== 'turn_stopped' && !isBlameless(error));

/** Work that the agent recorded itself is published too, but the turn stands whatever comes of that. */
async function followAgentsEnding(run: Runner, unwritten: UnwrittenTurn, signal: AbortSignal): Promise<TurnOutcome> {
  const { turn } = unwritten;
  const ended = await outcomeByAgent(run, unwritten);
  if (!ended) throw new LoopxError('turn_stopped', `Turn "${turn.id}" was ended from elsewhere.`);
  if (run.config.publish && turn.todo && ended.spent && !ended.failure) {
    const { todo } = await turnContextOf(run, turn);
    const done = ended.outcome !== 'progress';
    const work = { summary: (done ? todo?.summary : todo?.notes.at(-1)?.text) ?? '', done };
    await publish(run, turn, work, signal).catch((error: Error) => run.notice(error.message));
  }
  return ended;
}

/** From the agent's exit to the write-back. Each stage is saved on disk first, so an outage repeats none of them. */
async function conclude(run: Runner, unwritten: UnwrittenTurn, signal: AbortSignal): Promise<TurnOutcome> {
  const { turn, agent, failure } = unwritten;
  if (failure) throw new LoopxError(failure.code, failure.message, { next: failure.next });
  if (!unwritten.result) {
    run.remember({ unwritten });
    // Once the agent has ended the turn, how its process ends changes nothing.
    if (!(await run.isOpen(turn))) return followAgentsEnding(run, unwritten, signal);
    if (agent?.failure && !agent.isStalled) throw new LoopxError(agent.failure.code, agent.failure.message);
    if (turn.kind === 'audit') return closeByAudit(run, unwritten, signal);
    await applyResultFile(run, unwritten);
    unwritten.result = await validateWork(run, unwritten, signal);
    run.remember({ unwritten });
  }
  const { input, validation } = unwritten.result;
  return writeBack(run.session.with({ op_id: unwritten.op_id }), input, { ...validation, usage: agent?.usage });
}

async function work(run: Runner, agent: RunnerAgent, unwritten: UnwrittenTurn, signal: AbortSignal) {
  const { turn } = unwritten;
  const advice = await beforeTurn(run, turn, signal);
  if (turn.todo) await takeOverLeftEdits(run.session, run.goalId, turn.todo);
  if (turn.kind === 'audit' && !(await auditNeedsAgent(run))) {
    // With only checks to run, a model is needed just to move the work tree, where no `before_turn` does that.
    const closed = await closeByAudit(run, unwritten, signal).catch((error: LoopxError) =>
      error.code === 'code_missing' && !run.config.before_turn ? undefined : Promise.reject(error),
    );
    if (closed) return closed;
  }
  const { LOOPX_SUMMARY_FILE: summaryFile, LOOPX_RESULT_FILE: resultFile } = run.files.env;
  const whose = { goal_id: run.goalId, agent_id: run.agentId, turn };
  const packet = await packetOf(run.session, whose, { advice: advice ? [advice] : [], summaryFile, resultFile });
  const call = () => callAgent(run, agent, turn, `${packet}\n`, signal);
  const { summary, ...report } = await (turn.todo ? call() : notingEdits(run.session, run.goalId, run.agentId, call));
  Object.assign(unwritten, { summary, agent: report });
  signal.throwIfAborted();
  if (turn.kind === 'audit') await run.refresh();
  return conclude(run, unwritten, signal);
}

/** Sees one turn to its end, whatever goes wrong in it. Only an outage is thrown, and that loses nothing. */
async function superviseTurn(
  run: Runner,
  unwritten: UnwrittenTurn,
  proceed: (signal: AbortSignal) => Promise<TurnOutcome>,
): Promise<TakenTurn> {
  const { turn } = unwritten;
  const watch = watchTurn(run, turn);
  let error: LoopxError | undefined;
  let faults = 0;
  const withWorkTree = async () => {
    const isDecided = unwritten.result || unwritten.failure;
    const release = isDecided ? undefined : await takeWorkTree(run);
    return proceed(watch.signal).finally(release);
  };
  const ended = await withWorkTree()
    .finally(watch.stop)
    .catch((thrown: unknown): TurnOutcome | Promise<TurnOutcome> => {
      run.requireClone();
      const recorded = thrown instanceof LoopxError && (thrown.facts.recorded as Partial<TurnOutcome> | undefined);
      const cause = watch.signal.aborted && !recorded && !unwritten.result ? watch.signal.reason : thrown;
      if (!(cause instanceof LoopxError) || blocksWrites(cause)) throw cause;
      error = cause;
      if (recorded) return { ...NO_PROGRESS, ...recorded, failure: { code: cause.code, message: cause.message } };
      if (isRunnerFault(cause, turn)) faults = run.memory.failures + 1;
      return recordFailure(run, unwritten, cause, faults);
    });
  run.remember({ unwritten: undefined, failures: faults % FAILURE_LIMIT });
  const report = await reportOn(run, turn, ended);
  run.emit({ kind: 'ended', report });
  run.notice(...(ended.warnings ?? []));
  return { report, error };
}

/** Writes back the turn that an outage left behind, if there is one. */
export async function writeBackUnwritten(run: Runner): Promise<TakenTurn | undefined> {
  const { unwritten } = run.memory;
  return unwritten && superviseTurn(run, unwritten, (signal) => conclude(run, unwritten, signal));
}

/** Decides, claims, runs the agent, validates and writes back. With nothing to run it gives the decision. */
export async function takeTurn(
  run: Runner,
  { resume = false, op_id = '' } = {},
): Promise<TakenTurn | (Reply & Decision)> {
  const agent = await chooseAgent(run);
  await applyLimits(run);
  const { turn, packet, ...started } = await startTurn(run.session, { lease: run.options.lease, resume, runner: true });
  if (!turn || !packet) return started;
  run.notice(...(started.warnings ?? []));
  run.emit({ kind: 'started', turn, log: run.openLog(turn) });
  const unwritten: UnwrittenTurn = { turn, revision: started.revision, op_id: op_id || `finish-${turn.id}` };
  return superviseTurn(run, unwritten, (signal) => work(run, agent, unwritten, signal));
}
