import type { Session } from '../../app/session/session.ts';
import { findAgent } from '../../core/agent.ts';
import { blame } from '../../core/blame.ts';
import type { Draft } from '../../core/draft.ts';
import { kindOf } from '../../core/error-codes.ts';
import { LoopxError } from '../../core/errors.ts';
import { chargeTurn } from '../../core/limits/usage.ts';
import { limitForReceipt } from '../../core/limits/usage-limit.ts';
import { listed } from '../../core/text.ts';
import type { Failure } from '../../core/todo/done.ts';
import { addNote } from '../../core/todo/note.ts';
import { noteRefusedHosts } from '../../core/todo/refused-hosts.ts';
import { ownTurn } from '../../core/turn/finish.ts';
import { askAboutMachine, askAboutRunner, closeJobTurn } from '../../core/turn/job.ts';
import { limitNameOf } from '../agent/role-agent.ts';
import { isWaitedOut } from '../pace.ts';
import type { EndedTurn, EndOfTurn } from './ended-turn.ts';
import type { Conclusion, JobTurn } from './job-turn.ts';
import { cutShort, failureOf } from './job-turn.ts';

/** Asks the state as it is now, and throws if the turn may no longer write back. */
const requireOwnTurn = ({ served, session, turn }: JobTurn) =>
  served.run.persist(() => session.read((tx) => ownTurn(tx, session.goal(tx), [turn.id]) && {}));

/** The same before work is delivered, which must not happen either once its Todo has new words. */
export const requireDeliverable = ({ served, session, turn }: JobTurn) =>
  served.run.persist(() =>
    session.read((tx) => {
      if (!ownTurn(tx, session.goal(tx), [turn.id]).turn.outdated) return {};
      throw new LoopxError('turn_stopped', 'The work was not delivered, because what its Todo asks for has changed.');
    }),
  );

async function write(job: JobTurn, conclusion: Conclusion, asksPerson: boolean) {
  const { served, turn, spec } = job;
  const { named, pace, process } = served.run;
  const { outcome, fault } = conclusion;
  const closing = {
    ran: outcome && limitNameOf(served, outcome.by ?? spec),
    limit: outcome?.limit && { ...outcome.limit, firstPauseMs: pace.pauseAfter(1) },
    named: named && { programs: served.agents.map((each) => limitNameOf(served, each)) },
  };
  const end = (session: Session) =>
    session.change(fault ? 'turn fail' : 'turn finish', { turn: turn.id }, (tx, g) => {
      const own = ownTurn(tx, g, [turn.id]);
      if (own.todo && outcome?.refusedHosts) noteRefusedHosts(tx, g, own.todo, outcome.refusedHosts);
      const ended = conclusion.end(tx, g, own);
      closeJobTurn(tx, g, own, { ...closing, failure: ended.failure });
      if (fault && asksPerson && named) askAboutRunner(tx, g, own, fault);
      else if (fault && asksPerson) askAboutMachine(tx, g, process.machine, fault);
      return { ...ended, usage_limit: closing.ran && closing.limit ? limitForReceipt(g, closing.ran) : undefined };
    });
  const session = served.session.with({ actor: job.session.options.actor, op_id: named?.opId ?? `finish-${turn.id}` });
  // Where the push comes first, a turn that has lost its Todo would overwrite the work of the one that took it over.
  if (conclusion.refs && !served.run.clone.sharesRemote) await requireOwnTurn(job);
  return served.run.persist(() => served.run.branches.moveWith(session, conclusion.refs ?? [], end));
}

/** Records the usage of a turn that may no longer write back, as when its claim was taken over. */
async function recordLostTurn(
  { served, session, turn, agentId }: JobTurn,
  { outcome }: Conclusion,
  failure: Failure,
): Promise<EndOfTurn> {
  const record = (tx: Draft) => {
    const g = session.goal(tx);
    const agent = findAgent(g, agentId);
    const stored = agent.turn?.id === turn.id ? agent.turn : { ...turn, charged: turn.reserved_usd !== undefined };
    if (agent.turn?.id === turn.id) agent.turn = undefined;
    const todo = g.todos.get(turn.todo ?? '');
    if (todo && outcome?.summary) addNote(tx, g, todo, `A turn that could not write back said: ${outcome.summary}`);
    tx.emit(g, 'usage_recorded', { turn: turn.id });
    return { usage: outcome && chargeTurn(g, stored, outcome.usage) };
  };
  const { usage } = await served.run.persist(() => session.write('turn usage', { turn: turn.id }, record));
  return { outcome: 'no_progress', spent: 0, failure, usage };
}

/**
 * Ends the turn in the state. If the rules refuse what the agent asked for, or the remote refuses its branch, the turn
 * ends with that reason. `asksPerson` counts a fault, and says whether it is time to ask a person.
 */
export async function endJobTurn(
  job: JobTurn,
  conclusion: Conclusion,
  asksPerson: () => boolean,
  triesLeft = 2,
): Promise<EndedTurn> {
  const stoppedByPerson = !!conclusion.outcome?.stoppedByPerson;
  try {
    const {
      warnings = [],
      usage_limit: _,
      ...written
    } = await write(job, conclusion, !!conclusion.fault && asksPerson());
    await conclusion.onWritten?.();
    const refused = conclusion.outcome?.refusedHosts;
    job.served.run.notice(...warnings, ...(refused ? [`The sandbox refused ${listed(refused)} to an agent.`] : []));
    return { ...written, fault: conclusion.fault, error: conclusion.error, stoppedByPerson };
  } catch (error) {
    if (isWaitedOut(error) || !(error instanceof LoopxError)) throw error;
    if (kindOf(error).stops === 'turn')
      return { ...(await recordLostTurn(job, conclusion, failureOf(job.signal.reason ?? error))), stoppedByPerson };
    if (triesLeft === 0) throw error;
    const instead = blame(error) === 'remote' ? await conclusion.ifRefused?.(error) : undefined;
    return endJobTurn(job, instead ?? cutShort(error, conclusion.outcome), asksPerson, triesLeft - 1);
  }
}
