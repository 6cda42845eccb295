/** Judges what an agent has left: the checks, the proof and, with `--review`, a reviewer. */

import { judgeCode } from '../../app/todo/judge.ts';
import { checksOf } from '../../core/checks.ts';
import { blocksWrites, kindOf } from '../../core/error-codes.ts';
import { LoopxError } from '../../core/errors.ts';
import { needsReview, recordReview } from '../../core/landing/review.ts';
import type { TurnUsage } from '../../core/limits/usage.ts';
import { given } from '../../core/model.ts';
import type { Failure } from '../../core/todo/done.ts';
import { requireSubmittable } from '../../core/todo/done.ts';
import { finishTurn, isJudged, ownTurn } from '../../core/turn/finish.ts';
import { reviewFailure, reviewFindings } from '../../core/turn/packet/review.ts';
import { applyRequests } from '../../core/turn/result.ts';
import { firstFailure, resultsOf } from '../../proof/checks.ts';
import { requestsOf } from '../agent/requests.ts';
import type { AgentOutcome } from '../agent/run-agent.ts';
import { reasonNotToJudge } from './agent-session.ts';
import { holdOffer } from './held-work.ts';
import type { Conclusion } from './job-turn.ts';
import { cutShort, failureOf, limitNameOf } from './job-turn.ts';
import { type Offered, sentBack } from './offered.ts';
import { runReviewer } from './review.ts';

/** Under a run, the way past a weakened check is a line in the result file and not a flag. */
function refusalOf(error: LoopxError): Failure {
  const details = 'If the change is needed, write "check_change: REASON" to the result file.';
  return { ...failureOf(error), ...(error.code === 'check_weakened' ? { details } : {}) };
}

/** Runs the checks on the work, unless it is parked behind a question. */
async function judge(offered: Offered): Promise<Conclusion> {
  const { job, placed, captured, work, summary, result, outcome } = offered;
  const { session, signal, turn } = job;
  const requests = await requestsOf(session, outcome ?? {});
  const { checks, done, isReviewed } = await session.peek((tx) => {
    const g = session.goal(tx);
    const own = ownTurn(tx, g, [turn.id]);
    applyRequests(tx, g, own, requests);
    if (!own.todo || !isJudged(tx, g, own)) return { checks: [], done: false, isReviewed: false };
    const done = result.done ?? (!result.wip && !outcome?.reachedMaxCost && !!captured.commit);
    requireSubmittable(tx, g, own.todo, { summary, done, work });
    const isAsReviewed = offered.isAccepted || own.todo.review?.tree === captured.tree;
    return { checks: checksOf(g, own.todo), done, isReviewed: needsReview(g, own.todo, isAsReviewed) };
  });
  if (captured.unfinished && checks.length + Number(done) > 0) return sentBack(offered, captured.unfinished);
  job.show({ line: 'running the checks' });
  if (checks.length) await placed.tree.setUp(signal);
  const { wip, check_change } = result;
  const { runs, proof } = await judgeCode(
    job.served.sessionIn(placed.tree).with({ signal }),
    { goalId: job.served.id, todo: offered.todo, checks },
    { base: placed.base, tree: captured.tree, done, wip, check_change, trees: job.served.run.clone.trees },
  );
  const finish =
    (usage: TurnUsage | undefined): Conclusion['end'] =>
    (tx, g, own) => {
      applyRequests(tx, g, own, requests);
      const offer = { summary, done: done && isJudged(tx, g, own), wip, proof, usage };
      return finishTurn(tx, g, own, offer, work, resultsOf(runs));
    };
  if (!done || firstFailure(runs) || !isReviewed) return { outcome, end: finish(outcome?.usage) };
  const reviewer = await runReviewer(offered);
  return afterReview({ ...offered, outcome: reviewer }, reviewer, finish(reviewer.usage));
}

/** Finishes the turn only on an approval. A reviewer that fails or gives no verdict counts as a failing agent. */
function afterReview(offered: Offered, reviewer: AgentOutcome, finish: Conclusion['end']): Conclusion {
  const { job, todo, captured, summary, result } = offered;
  const { verdict } = reviewer.result ?? {};
  const objection = reviewFailure(reviewer.result);
  const offer = { summary, result: given({ done: true, check_change: result.check_change }) };
  const keepOffer = (waitsFor: 'reviewer' | 'person') => () =>
    captured.commit && holdOffer(job.served, todo, captured.commit, { ...offer, waitsFor });
  const error =
    reasonNotToJudge(job, reviewer, !!verdict) ??
    reviewer.resultError ??
    (objection && !verdict ? new LoopxError(objection.code, objection.message) : undefined);
  if (error || !verdict) {
    // A message that speaks of "the agent" would be read as the author.
    if (error instanceof LoopxError && kindOf(error).fault === 'agent')
      error.message = `The review failed, and will be tried again. ${error.message}`;
    return { ...cutShort(error, { ...reviewer, summary: undefined }), onWritten: keepOffer('reviewer') };
  }

  const review = {
    verdict,
    findings: reviewFindings(reviewer.result ?? {}),
    by: limitNameOf(job.spec),
    tree: captured.tree,
  };
  const end = objection ? sentBack(offered, objection).end : finish;
  return {
    outcome: reviewer,
    end(tx, g, own) {
      // An approval is stored before the Todo may be finished, and an objection after the turn has been counted.
      if (own.todo && !objection) recordReview(tx, g, own.todo, review);
      const ended = end(tx, g, own);
      if (own.todo && objection) recordReview(tx, g, own.todo, review);
      return ended;
    },
    onWritten: objection && keepOffer('person'),
  };
}

/** Judges the work. What the rules refuse goes back to the agent, and any other error is the machine's. */
export const judgeOffer = (offered: Offered): Promise<Conclusion> =>
  judge(offered).catch((error: unknown) => {
    const { signal } = offered.job;
    const isTheWorksFault = error instanceof LoopxError && !blocksWrites(error) && !signal.aborted;
    return isTheWorksFault ? sentBack(offered, refusalOf(error)) : cutShort(signal.reason ?? error, offered.outcome);
  });
