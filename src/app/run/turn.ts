import { requireLane } from '../../core/agent.ts';
import { type Decision, decide } from '../../core/decision.ts';
import { LoopxError } from '../../core/errors.ts';
import type { Receipt, Turn } from '../../core/model.ts';
import { askAboutRunner, FAILURE_LIMIT, interruptTurn } from '../../core/runner.ts';
import { redacted } from '../../core/secrets.ts';
import { clip } from '../../core/text.ts';
import { failTurn, type TurnEnd } from '../../core/turn/finish.ts';
import { closeGoal } from '../close.ts';
import { ownTurn, writeBack } from '../finish.ts';
import type { Reply } from '../session.ts';
import { noteTodo, shownTodo } from '../todo.ts';
import { startTurn } from '../turn.ts';
import { agentFor, logOf, openLog, runAgent } from './agent.ts';
import { judgeTurn } from './judge.ts';
import { keepTurn } from './keeper.ts';
import type { RunnerAgent, TurnReport } from './options.ts';
import { beforeTurn, publish } from './publish.ts';
import { isOutage, type Kept, type Run } from './run.ts';

type Ending = Pick<TurnEnd, 'outcome' | 'spent' | 'failure'> & { op_id?: string; warnings?: string[] };

export interface Played {
  report: TurnReport;
  /** What failed the turn, with its log and next commands. */
  error?: LoopxError;
}

const NOTHING: Ending = { outcome: 'no_progress', spent: 0 };

/** Faults of the set-up and not of the work. They are tried again after a pause, and then go to a person. */
const isRunnerFault = ({ code }: LoopxError, turn: Turn) =>
  /^(agent|before_turn|publish)_|^work_tree_dirty$/.test(code) || (!turn.todo && code !== 'turn_stopped');

const isOpen = ({ session }: Run, turn: Turn) =>
  session.peek((tx) => requireLane(tx, session.goal(tx)).turn?.id === turn.id);

/** The receipt of the command with which the agent ended the turn. */
async function agentsReceipt({ session, lane }: Run, since: string): Promise<Receipt | undefined> {
  const head = await session.store.head({ offline: true });
  const format = '--format=%(trailers:key=Loopx-Op,valueonly)';
  const ops = await session.repo.git.text(['log', format, `--grep=^Loopx-Actor: agent ${lane}$`, `${since}..${head}`]);
  const history = await session.store.history(head);
  const receipts = ops.split('\n').flatMap((op) => (op && history.receipt(op)) || []);
  return receipts.findLast(({ command }) => command === 'turn finish' || command === 'goal close');
}

async function endedByAgent(run: Run, { turn, revision }: Kept, signal: AbortSignal): Promise<Ending> {
  const receipt = await agentsReceipt(run, revision);
  if (!receipt) throw new LoopxError('turn_stopped', `Turn ${turn.id} was ended from elsewhere.`);
  const { outcome = 'done', spent = 0, failure } = receipt.result as Partial<Ending>;
  if (failure) return { ...NOTHING, failure, op_id: receipt.op_id };
  if (run.config.publish && turn.todo && spent && !signal.aborted) {
    const work = { summary: receipt.summary, done: outcome !== 'progress' };
    await publish(run, turn, work, signal).catch((error: Error) => run.notice(error.message));
  }
  return { outcome, spent, op_id: receipt.op_id };
}

/** The audit needs no model, unless the work tree has to be moved and no `before_turn` does that. */
async function audit(run: Run, signal: AbortSignal, askAgent?: () => Promise<unknown>): Promise<Ending> {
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
async function conclude(run: Run, kept: Kept, signal: AbortSignal): Promise<Ending> {
  if (!kept.result) {
    if (!(await isOpen(run, kept.turn))) return endedByAgent(run, kept, signal);
    if (kept.turn.kind === 'audit') return audit(run, signal);
    run.remember({ kept });
    kept.result = await judgeTurn(run, kept, signal);
    run.remember({ kept });
  }
  return writeBack(run.session.with({ op_id: kept.op_id }), kept.result.input, kept.result.validation);
}

async function play(run: Run, agent: RunnerAgent, kept: Kept, packet: string, signal: AbortSignal): Promise<Ending> {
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

/** Ends a turn that cannot be judged, with a note. If it is no longer the lane's, only the note is written. */
async function giveUp(run: Run, { turn, summary }: Kept, error: LoopxError, failures: number): Promise<Ending> {
  const { session } = run;
  const hint = error.next.length ? ` Next: ${error.next.join('; ')}` : '';
  const failure = { code: error.code, message: clip(redacted(error.message), 2000) };
  const noted = {
    ...failure,
    message: redacted(`${failure.message}${hint}${summary ? `\nThe agent had said: ${summary}` : ''}`),
  };
  try {
    const ending = await session.change('turn fail', failure, (tx, g) => {
      const own = ownTurn(session, tx, g);
      const { outcome, spent } = (error.code === 'interrupted' ? interruptTurn : failTurn)(tx, g, own, noted);
      if (failures >= FAILURE_LIMIT) askAboutRunner(tx, g, own, failure);
      return { outcome, spent };
    });
    return { ...ending, failure };
  } catch (refusal) {
    if (!(refusal instanceof LoopxError) || isOutage(refusal)) throw refusal;
    const text = `Turn ${turn.id} was not written back. ${noted.message}`;
    if (turn.todo) await noteTodo(session, { id: turn.todo, text }).catch((lost: Error) => run.notice(lost.message));
    return { ...NOTHING, failure };
  }
}

export async function reportOn(run: Run, turn: Turn, { outcome, spent, failure, op_id }: Ending): Promise<TurnReport> {
  const { session, goal, lane } = run;
  return session.peek((tx) => {
    const g = session.goal(tx);
    const { should_run, mode, reason, next_actor } = decide(tx, g, requireLane(tx, g));
    return {
      ok: true,
      revision: tx.revision as string,
      op_id,
      goal_id: goal,
      agent_id: lane,
      turn,
      outcome,
      spent,
      todo: turn.todo ? shownTodo(tx, g, { todo: turn.todo }).todo : undefined,
      failure,
      log: logOf(run, turn),
      next: { should_run, mode, reason, next_actor },
    };
  });
}

/** Sees one turn to its end, whatever goes wrong in it. Only an outage is thrown, and that loses nothing. */
async function see(run: Run, kept: Kept, work: (signal: AbortSignal) => Promise<Ending>): Promise<Played> {
  const keeper = keepTurn(run, kept.turn);
  let error: LoopxError | undefined;
  let failures = 0;
  const ending = await work(keeper.signal)
    .finally(keeper.stop)
    .catch((thrown: unknown): Ending | Promise<Ending> => {
      run.requireClone();
      const recorded = thrown instanceof LoopxError && (thrown.facts.recorded as Partial<Ending> | undefined);
      const cause = keeper.signal.aborted && !recorded && !kept.result ? keeper.signal.reason : thrown;
      if (!(cause instanceof LoopxError) || isOutage(cause)) throw cause;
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
export async function resumeKept(run: Run): Promise<Played | undefined> {
  const { kept } = run.memory;
  return kept && see(run, kept, (signal) => conclude(run, kept, signal));
}

/** Decides, claims, runs the agent, judges and writes back. With nothing to run it gives the decision. */
export async function takeTurn(run: Run, { resume = false, op_id = '' } = {}): Promise<Played | (Reply & Decision)> {
  const agent = await agentFor(run);
  const { turn, packet, ...started } = await startTurn(run.session, { lease: run.options.lease, resume, runner: true });
  if (!turn || !packet) return started;
  run.notice(...(started.warnings ?? []));
  run.emit({ kind: 'started', turn, log: openLog(run, turn) });
  const kept: Kept = { turn, revision: started.revision, op_id: op_id || `finish-${turn.id}` };
  return see(run, kept, (signal) => play(run, agent, kept, packet, signal));
}
