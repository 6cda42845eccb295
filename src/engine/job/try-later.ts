/** Ends a turn whose agent has done its part, when a step of loopx's own has failed. The next turn repeats only that step. */

import { given } from '../../core/model.ts';
import { reasonsIn } from '../../core/proof/proof.ts';
import { applyRequests } from '../../core/turn/result.ts';
import { requestsOf } from '../agent/requests.ts';
import { holdWork } from './held-work.ts';
import { type Conclusion, cutShort } from './job-turn.ts';
import type { Offered } from './stages.ts';

/** `spent` is what the turn is charged with, where that includes a reviewer. */
export async function tryLater(offered: Offered, error: unknown, spent = offered.outcome): Promise<Conclusion> {
  const { job, todo, captured, summary, result, done, outcome } = offered;
  const cut = cutShort(error, spent);
  const requests = await requestsOf(job.session, outcome ?? {}).catch(() => undefined);
  // Only the agent can mend a result that is not valid.
  if (!requests) return cut;
  const offer = { summary, result: given({ done, wip: result.wip, ...reasonsIn(result) }) };
  return {
    ...cut,
    end(tx, g, own) {
      applyRequests(tx, g, own, requests);
      return cut.end(tx, g, own);
    },
    // After a question, the agent has an answer to act on.
    onWritten: () =>
      result.question?.trim() || holdWork(job.served, todo, captured, { ...offer, waitsFor: 'delivery' }),
  };
}
