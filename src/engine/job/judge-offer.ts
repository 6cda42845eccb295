/** Judges what an agent has left: the checks, the proof and, with `--review`, a reviewer. */

import type { Observed } from '../../app/condition/observe.ts';
import type { Session } from '../../app/session/session.ts';
import { type CodeToJudge, type Judgement, judgeCode, namingChecks } from '../../app/todo/judge.ts';
import { briefOn } from '../../app/todo/work.ts';
import { blame } from '../../core/blame.ts';
import { acceptanceOnlyChecks } from '../../core/checks.ts';
import { kindOf } from '../../core/error-codes.ts';
import { LoopxError } from '../../core/errors.ts';
import { needsReview, recordReview } from '../../core/landing/review.ts';
import type { TurnUsage } from '../../core/limits/usage.ts';
import { reasonsIn } from '../../core/proof/proof.ts';
import type { Failure } from '../../core/todo/done.ts';
import { requireSubmittable } from '../../core/todo/done.ts';
import type { Work } from '../../core/todo/work.ts';
import { finishTurn, isJudged, ownTurn } from '../../core/turn/finish.ts';
import { reviewFailure, reviewFindings } from '../../core/turn/packet/review.ts';
import { applyRequests } from '../../core/turn/result.ts';
import { firstFailure, resultsOf, shownOutput } from '../../proof/checks.ts';
import { unpreparedRun } from '../../proof/unprepared.ts';
import { requestsOf } from '../agent/requests.ts';
import { programNameOf } from '../agent/role-agent.ts';
import type { AgentOutcome } from '../agent/run-agent.ts';
import { repairedAt } from '../blame/common-start.ts';
import { requireWorkAtFault } from '../blame/culprit.ts';
import { trySteadily } from '../blame/steady.ts';
import { trialOf } from '../delivery/trial.ts';
import { reasonNotToJudge } from './agent-session.ts';
import { awaitApproval } from './await-approval.ts';
import { inCleanSession } from './clean-session.ts';
import { deliverWork } from './deliver-work.ts';
import { holdWork } from './held-work.ts';
import type { Conclusion } from './job-turn.ts';
import { cutShort, failureOf } from './job-turn.ts';
import { sentBack } from './offered.ts';
import { runReviewer } from './review.ts';
import type { Delivered, Offered } from './stages.ts';
import { tryLater } from './try-later.ts';

/** Under a run, a reason is a line in the result file and not a flag. */
function refusalOf(error: LoopxError): Failure {
  const lines = [error.facts.reasons ?? []].flat().map((name) => `"${name}: REASON"`);
  const details = `To give a reason, write ${lines.join(' and ')} to the result file.`;
  return { ...failureOf(error), ...(lines.length ? { details } : {}) };
}

/** Work that has not been delivered yet is judged as if it had been. */
const asDelivered = (work: Work): Work => ({ ...work, code: { ...work.code, pushed: true } });

/** A failure of the checks stands only if the work is at fault. After one by chance, the work is judged again. */
async function fairly(offered: Offered, checks: string[], judgeWork: () => Promise<Judgement>) {
  const { job, todo, placed, captured } = offered;
  const { served, signal } = job;
  const [judgement, [tip], { largeFiles }] = [await judgeWork(), placed.parents, placed];
  const first = trialOf(judgement.runs);
  if (!first.failure) return judgement;
  const trial = await trySteadily(served, captured.commit ?? tip, checks, signal, { first, largeFiles });
  const mayMendTip = todo.repairs_tip || placed.isOnOwnCommit;
  await requireWorkAtFault(served, trial, { tip, mayMendTip, repairedAt: repairedAt(offered), signal, largeFiles });
  if (!trial.failure) return judgeWork();
  return trial.runs === first.runs || !firstFailure(trial.runs) ? judgement : { runs: trial.runs };
}

/** Runs the checks on the work, unless it is parked behind a question, and delivers what passes them. */
async function judge(offered: Offered): Promise<Conclusion> {
  const { job, todo, placed, captured, before, work, summary, result, outcome } = offered;
  const { served, signal, turn } = job;
  // The checks may have been read again since the turn began.
  const session = served.session.with({ actor: job.session.options.actor });
  const requests = await requestsOf(session, outcome ?? {});
  const asked = await session.peek((tx) => {
    const g = session.goal(tx);
    const own = ownTurn(tx, g, [turn.id]);
    applyRequests(tx, g, own, requests);
    if (!own.todo || !isJudged(tx, g, own)) return undefined;
    requireSubmittable(tx, g, own.todo, { summary, done: offered.done, work: asDelivered(work) });
    const isAsReviewed = offered.isAccepted || own.todo.review?.tree === captured.tree;
    const acceptance = acceptanceOnlyChecks(g, [own.todo]);
    return { ...briefOn(tx, g, own.todo), acceptance, isReviewed: needsReview(g, own.todo, isAsReviewed) };
  });
  const [checks, done] = [asked?.checks ?? [], offered.done && !!asked];
  if (captured.unfinished && asked) return sentBack(offered, captured.unfinished);
  job.show({ line: 'running the checks', stage: 'checks' });
  const { wip } = result;
  const [ours, theirs] = placed.parents;
  const merges: CodeToJudge['merges'] = theirs ? [ours, theirs] : undefined;
  const inTree = served.sessionIn(placed.tree).with({ signal });
  const judgeIn = (there: Session) =>
    judgeCode(
      there,
      { goalId: served.id, todo, checks },
      {
        ...reasonsIn(result),
        base: before,
        tree: captured.tree,
        merges,
        done,
        wip,
        runsIn: 'clean_tree',
        known: served.knownRuns,
        trees: served.run.clone.trees,
      },
    );
  const judgeWork = () =>
    (checks.length ? inCleanSession(offered, judgeIn) : judgeIn(inTree)).catch((error: unknown): Judgement => {
      if (checks.length === 0) throw error;
      return { runs: checks.slice(0, 1).map((name) => unpreparedRun(name, error)) };
    });
  // Unfinished work is expected to fail, and that counts for nothing.
  const { runs, proof } = await (wip && !done ? judgeWork() : fairly(offered, checks, judgeWork));
  const failed = firstFailure(runs);
  const finish =
    (
      usage: TurnUsage | undefined,
      { work: recorded, pr }: Delivered,
      observed: Observed = new Map(),
    ): Conclusion['end'] =>
    (tx, g, own) => {
      tx.observe(observed);
      applyRequests(tx, g, own, requests);
      if (pr && own.todo) own.todo.pr = pr;
      const offer = { summary, done: done && !failed && isJudged(tx, g, own), wip, proof, usage };
      return finishTurn(tx, g, own, offer, recorded, resultsOf(runs));
    };
  if (!asked || failed) {
    const error =
      failed && new LoopxError('validation_failed', '', { facts: { log: failed.log, output: shownOutput(failed) } });
    return { outcome, error, end: finish(outcome?.usage, { work }) };
  }

  const waiting = done && proof && (await awaitApproval(offered, proof));
  if (waiting) return waiting;
  const delivery = await deliverWork({ ...offered, done }, asked, inTree);
  if ('end' in delivery) return delivery;
  const { delivered, observed } = delivery;
  const search = { todo: todo.id, commit: captured.commit ?? ours, tree: delivered.work.code.tree, base: before };
  const onWritten = () => {
    if (proof?.brokenLines) served.lineSearches.add({ ...search, checks: namingChecks(runs) });
  };
  if (!done || !asked.isReviewed) return { outcome, end: finish(outcome?.usage, delivered, observed), onWritten };
  const reviewer = await runReviewer(offered);
  const approved = { end: finish(reviewer.usage, delivered, observed), onWritten };
  return afterReview(offered, reviewer, approved);
}

/** Finishes the turn only on an approval. A reviewer that fails or gives no verdict counts as a failing agent. */
function afterReview(offered: Offered, reviewer: AgentOutcome, approved: Conclusion): Conclusion {
  const { job, todo, captured, summary, result } = offered;
  const { verdict } = reviewer.result ?? {};
  const objection = reviewFailure(reviewer.result);
  const offer = { summary, result: { done: true, ...reasonsIn(result) } };
  const keepOffer = (waitsFor: 'reviewer' | 'person') => () =>
    holdWork(job.served, todo, captured, { ...offer, waitsFor });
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
    by: programNameOf(reviewer.by ?? job.spec),
    tree: captured.tree,
  };
  const { end } = objection ? sentBack({ ...offered, outcome: reviewer }, objection) : approved;
  return {
    outcome: reviewer,
    end(tx, g, own) {
      // An approval is stored before the Todo may be finished, and an objection after the turn has been counted.
      if (own.todo && !objection) recordReview(tx, g, own.todo, review);
      const ended = end(tx, g, own);
      if (own.todo && objection) recordReview(tx, g, own.todo, review);
      return ended;
    },
    onWritten: objection ? keepOffer('person') : approved.onWritten,
    async ifRefused(refusal) {
      const later = await tryLater(offered, refusal, reviewer);
      const end: Conclusion['end'] = (tx, g, own) => {
        if (own.todo && !objection) recordReview(tx, g, own.todo, review);
        return later.end(tx, g, own);
      };
      return { ...later, end };
    },
  };
}

/** Judges the work. It goes back to the agent only for a fault of its own. */
export async function judgeOffer(offered: Offered): Promise<Conclusion> {
  const { signal } = offered.job;
  const conclusion = await judge(offered).catch((thrown: unknown) => {
    const error = signal.reason ?? thrown;
    if (!(error instanceof LoopxError) || blame(error) !== 'work') return tryLater(offered, error);
    return signal.aborted ? cutShort(error, offered.outcome) : { ...sentBack(offered, refusalOf(error)), error };
  });
  return { ifRefused: (error) => tryLater(offered, error, conclusion.outcome), ...conclusion };
}
