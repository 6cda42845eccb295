/** From work that has passed its checks to work that is where it belongs. */

import { type Observed, observe } from '../../app/condition/observe.ts';
import type { Session } from '../../app/session/session.ts';
import { type Brief, keptForProof } from '../../app/todo/work.ts';
import { deliveryOf } from '../../core/delivery.ts';
import { kindOf } from '../../core/error-codes.ts';
import { LoopxError } from '../../core/errors.ts';
import { given } from '../../core/model.ts';
import { reasonsIn } from '../../core/proof/proof.ts';
import { trySteadily } from '../blame/steady.ts';
import { findBrokenAcceptance } from '../delivery/acceptance.ts';
import { delivererOf } from '../delivery/deliverers.ts';
import type { Trial } from '../delivery/trial.ts';
import { inCleanSession } from './clean-session.ts';
import { holdWork } from './held-work.ts';
import { type Conclusion, cutShort } from './job-turn.ts';
import { sentBack } from './offered.ts';
import type { Delivered, Offered } from './stages.ts';

const failedChecks = (offered: Offered, { summary, details }: NonNullable<Trial['failure']>) =>
  sentBack(offered, { code: 'validation_failed', message: `${summary}.`, details });

/** The agent is not called again for what only git or the person's tree refused. The next turn repeats the delivery. */
function undelivered(offered: Offered, error: unknown): Conclusion {
  const { job, todo, captured, summary, result, done, outcome } = offered;
  if (error instanceof LoopxError && kindOf(error).fault === 'work') throw error;
  // The user's own command may have failed over the work, which the agent can mend.
  if (!(error instanceof LoopxError && error.code === 'publish_failed') && !job.signal.aborted) {
    const offer = { summary, result: given({ done, wip: result.wip, ...reasonsIn(result) }) };
    holdWork(job.served, todo, captured, { ...offer, waitsFor: 'delivery' });
  }
  return cutShort(job.signal.reason ?? error, outcome);
}

/** Gives a conclusion if the work is not delivered. `inTree` is a session in the job's work tree. */
export async function deliverWork(
  offered: Offered,
  brief: Brief & { acceptance: string[] },
  inTree: Session,
): Promise<Conclusion | { delivered: Delivered; observed: Observed }> {
  const { job, placed, captured, before, done } = offered;
  const { served, signal } = job;
  // Where work lands, the lander sees to the acceptance.
  const lands = deliveryOf(job.goal) === 'landing';
  if (!lands && captured.commit) {
    const line = { base: placed.parents[0], commits: [captured.commit], signal };
    const broken = await findBrokenAcceptance(served, brief.acceptance, line);
    if (broken) return failedChecks(offered, broken);
  }

  // A check can be asked before the work goes anywhere. Any other effect may be one that the delivery brings about.
  const [ofChecks, others] = [true, false].map((wanted) =>
    done ? brief.effects.filter((condition) => condition.startsWith('check:') === wanted) : [],
  ) as [string[], string[]];
  const observed: Observed = ofChecks.length
    ? await inCleanSession(offered, (clean) => observe(clean, served.id, ofChecks))
    : new Map();
  const wouldComplete = done && [...observed.values()].every((verdict) => verdict === 'met');

  const delivered = await delivererOf(job)
    .deliver(offered, { wouldComplete })
    .catch((error) => undelivered(offered, error));
  if ('end' in delivered) return delivered;
  const { code } = delivered.work;
  // A hook of the user's own command may have changed the files, and the checks must have seen what is recorded.
  if (code.tree !== captured.tree && code.commit) {
    const { failure } = await trySteadily(served, code.commit, brief.checks, signal);
    if (failure) return failedChecks(offered, failure);
  }
  const changedFiles = lands ? undefined : keptForProof(brief, before);
  for (const [condition, verdict] of await observe(inTree, served.id, others)) observed.set(condition, verdict);
  return { delivered: { ...delivered, work: { ...delivered.work, changedFiles } }, observed };
}
