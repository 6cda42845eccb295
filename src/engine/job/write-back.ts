import type { Session } from '../../app/session/session.ts';
import { findAgent } from '../../core/agent.ts';
import type { Draft } from '../../core/draft.ts';
import { blocksWrites, kindOf } from '../../core/error-codes.ts';
import { LoopxError } from '../../core/errors.ts';
import { chargeTurn } from '../../core/limits/usage.ts';
import type { Failure } from '../../core/todo/done.ts';
import type { TurnEnd } from '../../core/turn/finish.ts';
import { ownTurn } from '../../core/turn/finish.ts';
import { askAboutMachine, closeJobTurn } from '../../core/turn/job.ts';
import type { Conclusion, JobTurn } from './job-turn.ts';
import { cutShort, failureOf, limitNameOf } from './job-turn.ts';

type Written = Pick<TurnEnd, 'outcome' | 'failure' | 'usage'>;

async function write(job: JobTurn, conclusion: Conclusion, asksPerson: boolean) {
  const { served, turn, spec } = job;
  const { outcome, fault } = conclusion;
  const limit = outcome?.limit && { ...outcome.limit, firstPauseMs: served.run.pauseAfter(1) };
  const end = (session: Session) =>
    session.change(fault ? 'turn fail' : 'turn finish', { turn: turn.id }, (tx, g) => {
      const own = ownTurn(tx, g, [turn.id]);
      const ended = conclusion.end(tx, g, own);
      closeJobTurn(tx, g, own, { ran: outcome && limitNameOf(spec), limit });
      if (fault && asksPerson) askAboutMachine(tx, g, served.run.process.machine, fault);
      return ended;
    });
  const session = job.session.with({ op_id: `finish-${turn.id}` });
  // Where the push comes first, a turn that has lost its Todo would overwrite the work of the one that took it over.
  if (conclusion.refs && !served.run.clone.sharesRemote)
    await served.run.persist(() => job.session.read((tx) => ownTurn(tx, job.session.goal(tx), [turn.id]) && {}));
  return served.run.persist(() => served.run.branches.moveWith(session, conclusion.refs ?? [], end));
}

/** Records the usage of a turn that may no longer write back, as when its claim was taken over. */
async function recordLostTurn(
  { served, session, turn, agentId }: JobTurn,
  { outcome }: Conclusion,
  failure: Failure,
): Promise<Written> {
  const record = (tx: Draft) => {
    const g = session.goal(tx);
    const agent = findAgent(g, agentId);
    const stored = agent.turn?.id === turn.id ? agent.turn : { ...turn, charged: turn.reserved_usd !== undefined };
    if (agent.turn?.id === turn.id) agent.turn = undefined;
    tx.emit(g, 'usage_recorded', { turn: turn.id });
    return { usage: outcome && chargeTurn(g, stored, outcome.usage) };
  };
  const { usage } = await served.run.persist(() => session.write('turn usage', { turn: turn.id }, record));
  return { outcome: 'no_progress', failure, usage };
}

/**
 * Ends the turn in the state. If the rules refuse what the agent asked for, or the remote refuses its branch, the turn
 * ends with that reason. `asksPerson` counts a fault, and says whether it is time to ask a person.
 */
export async function endJobTurn(
  job: JobTurn,
  conclusion: Conclusion,
  asksPerson: () => boolean,
): Promise<Written & { fault?: Failure }> {
  try {
    const { warnings = [], ...written } = await write(job, conclusion, !!conclusion.fault && asksPerson());
    conclusion.onWritten?.();
    job.served.run.notice(...warnings);
    return { ...written, fault: conclusion.fault };
  } catch (error) {
    if (!(error instanceof LoopxError) || (blocksWrites(error) && !error.facts.ref)) throw error;
    if (kindOf(error).stops === 'turn') return recordLostTurn(job, conclusion, failureOf(job.signal.reason ?? error));
    if (conclusion.fault?.message === failureOf(error).message) throw error;
    return endJobTurn(job, cutShort(error, conclusion.outcome), asksPerson);
  }
}
