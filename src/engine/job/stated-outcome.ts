/** The outcome of a turn on a Todo: who must state one, how it is asked for, and what follows from `stuck`. */

import type { TurnResult } from '../../core/model.ts';
import { finishTurn } from '../../core/turn/finish.ts';
import { OUTCOME_QUESTION, outcomeInMessage, outcomeOf, withOutcome } from '../../core/turn/outcome.ts';
import { applyRequests } from '../../core/turn/result.ts';
import { requestsOf } from '../agent/requests.ts';
import type { AgentOutcome } from '../agent/run-agent.ts';
import { type Conclusion, cutShort, type JobTurn } from './job-turn.ts';
import type { Offered } from './stages.ts';

/** A model behind a preset or ACP stops in the same way whether or not it has finished, so its exit says nothing. */
const mustStateOutcome = ({ spec }: JobTurn) => 'preset' in spec || 'acp' in spec;

const hasSaid = (result: TurnResult = {}) => !!outcomeOf(result) || result.done === false || !!result.question?.trim();

/** What to ask an agent that has stopped, given its result so far and its last message. */
export const outcomeQuestion = (result: TurnResult, message: string) =>
  hasSaid(result) || outcomeInMessage(message).outcome ? undefined : OUTCOME_QUESTION;

/** Adds to the result an outcome that the agent gave only in its reply. With none at all, its work is not done. */
export function withStatedOutcome(job: JobTurn, ended: AgentOutcome): AgentOutcome {
  if (!mustStateOutcome(job)) return ended;
  const { outcome, rest } = outcomeInMessage(ended.lastMessage ?? '');
  const summary = outcomeInMessage(ended.summary ?? rest).rest || undefined;
  const { result = {} } = ended;
  const contradictsResult = result.done === false && outcome === 'done';
  if (outcomeOf(result) || result.question?.trim() || contradictsResult) return { ...ended, summary };
  return { ...ended, summary, result: withOutcome({ ...result, outcome, done: outcome ? undefined : false }) };
}

/** Ends the turn of an agent that is stuck and has no question. Its work is kept, and no check is spent on it. */
export async function endIfStuck({ job, result, summary, outcome }: Offered): Promise<Conclusion | undefined> {
  if (result.outcome !== 'stuck' || result.question?.trim()) return undefined;
  try {
    const requests = await requestsOf(job.session, outcome ?? {});
    const end: Conclusion['end'] = (tx, g, own) => {
      applyRequests(tx, g, own, requests);
      return finishTurn(tx, g, own, { summary, outcome: 'stuck', usage: outcome?.usage }, undefined, []);
    };
    return { outcome, end };
  } catch (error) {
    return cutShort(error, outcome);
  }
}
