/** One turn on a Todo: place the work, run the agent, commit what it left, and judge that. */

import { resultsOf } from '../../app/evidence/checks.ts';
import { judgeCode } from '../../app/proof/judge.ts';
import { checksOf } from '../../core/checks.ts';
import { LoopxError } from '../../core/errors.ts';
import { askAboutProtected, protectedChanges, protectedOrigin, protectedVerdict } from '../../core/landing/guards.ts';
import { workBranchName } from '../../core/landing/standing.ts';
import type { Todo, TurnResult } from '../../core/model.ts';
import { given } from '../../core/model.ts';
import { pathsOutside } from '../../core/scope.ts';
import { listed } from '../../core/text.ts';
import type { Failure } from '../../core/todo/done.ts';
import { requireSubmittable } from '../../core/todo/done.ts';
import type { Work } from '../../core/todo/work.ts';
import { recordCode } from '../../core/todo/work.ts';
import { failTurn, finishTurn, isJudged, ownTurn } from '../../core/turn/finish.ts';
import { applyRequests } from '../../core/turn/result.ts';
import { diffText } from '../../git/diff.ts';
import { digest } from '../../system/digest.ts';
import { requestsOf } from '../agent/requests.ts';
import type { AgentOutcome } from '../agent/run-agent.ts';
import { recordedSummary } from '../agent/run-agent.ts';
import { branchRef } from '../clone/branches.ts';
import { CODE_REMOTE } from '../clone/remotes.ts';
import { blocksWrites } from '../outage.ts';
import { reasonNotToJudge, runJobAgent } from './agent-session.ts';
import type { CapturedWork } from './capture-work.ts';
import { captureWork } from './capture-work.ts';
import type { HeldWork } from './held-work.ts';
import { forgetHeldWork, heldWork, holdWork } from './held-work.ts';
import type { Conclusion, JobTurn } from './job-turn.ts';
import { cutShort, failureOf } from './job-turn.ts';
import { jobPacket } from './packet.ts';
import type { PlacedWork } from './place-work.ts';
import { placeWork } from './place-work.ts';

/** What the agent offers, and the facts on which it is judged. */
interface Offered {
  job: JobTurn;
  todo: Todo;
  placed: PlacedWork;
  captured: CapturedWork;
  work: Work;
  summary: string;
  outcome?: AgentOutcome;
  result: TurnResult;
}

function workOf({ served, turn }: JobTurn, todo: Todo, placed: PlacedWork, captured: CapturedWork): Work {
  const { commit, tree, changes } = captured;
  const branch = workBranchName(served.id, todo.id);
  return {
    code: commit
      ? { branch, commit, tree, pushed: true, turn: turn.id }
      : { commit: placed.parents[0], tree, pushed: true },
    remote: CODE_REMOTE,
    changed: !!commit && tree !== todo.code?.tree,
    hasEarlierCode: !!commit,
    uncommitted: [],
    outsideScope: pathsOutside(
      todo.write_scope,
      changes.map(({ path }) => path),
    ),
    missing: [],
  };
}

/** Adds the push of the work to a conclusion, so that a lost machine costs at most the turn in progress. */
function withPushedWork({ job: { served }, todo, work, captured }: Offered, conclusion: Conclusion): Conclusion {
  if (!captured.commit) return conclusion;
  holdWork(served, todo, { commit: captured.commit });
  return {
    ...conclusion,
    refs: [{ ref: branchRef(workBranchName(served.id, todo.id)), to: captured.commit }],
    end(tx, g, own) {
      if (own.todo) recordCode(g, own.todo, work);
      return conclusion.end(tx, g, own);
    },
    onWritten: () => forgetHeldWork(served, todo),
  };
}

/** Ends a turn whose work goes back to the agent, with the reason as a note. */
function sentBack({ outcome, summary }: Offered, failure: Failure): Conclusion {
  const noted = { ...failure, message: `${failure.message}\nThe agent had said: ${summary}` };
  return { outcome, end: (tx, g, own) => ({ ...failTurn(tx, g, own, noted, { usage: outcome?.usage }), failure }) };
}

/** Under a run, the way past a weakened check is a line in the result file and not a flag. */
function refusalOf(error: LoopxError): Failure {
  const details = 'If the change is needed, write "check_change: REASON" to the result file.';
  return { ...failureOf(error), ...(error.code === 'check_weakened' ? { details } : {}) };
}

/** Keeps work on this machine that may not be pushed, or not yet. Gives nothing for work that may. */
async function holdBack(offered: Offered, cut: Conclusion | undefined): Promise<Conclusion | undefined> {
  const { job, todo, placed, captured, summary, result, outcome } = offered;
  const { served, session } = job;
  const hold = (conclusion: Conclusion, offer?: HeldWork['offer']) => {
    if (captured.commit) holdWork(served, todo, { commit: captured.commit, offer });
    return conclusion;
  };
  if (captured.unpushable) return hold(cut ?? sentBack(offered, captured.unpushable));
  const guarded = protectedChanges(captured.changes);
  if (guarded.length === 0) return undefined;
  const paths = guarded.map(({ path }) => path);
  const origin = protectedOrigin(todo.id, digest(JSON.stringify(guarded.map(({ path, oid }) => [path, oid]))));
  const verdict = await session.peek((tx) => protectedVerdict(session.goal(tx), origin));
  if (verdict === 'approved') return undefined;
  if (cut) return hold(cut);
  if (verdict === 'undo')
    return hold(
      sentBack(offered, {
        code: 'change_refused',
        message: `A person has refused the change to ${listed(paths)}. Undo it.`,
      }),
    );
  const diff = await diffText(served.session.repo.git, placed.base, captured.tree, paths);
  const end: Conclusion['end'] = (tx, g, own) => {
    if (own.todo) askAboutProtected(tx, g, own.todo, origin, { paths, diff });
    return finishTurn(tx, g, own, { summary, usage: outcome?.usage }, undefined, []);
  };
  return hold(
    { outcome, end },
    { summary, result: given({ done: result.done, check_change: result.check_change }), origin },
  );
}

/** Runs the checks on the work, unless it is parked behind a question. */
async function judge(offered: Offered): Promise<Conclusion> {
  const { job, placed, captured, work, summary, result, outcome } = offered;
  const { session, signal, turn } = job;
  const requests = await requestsOf(session, outcome ?? {});
  const { checks, done } = await session.peek((tx) => {
    const g = session.goal(tx);
    const own = ownTurn(tx, g, [turn.id]);
    applyRequests(tx, g, own, requests);
    if (!own.todo || !isJudged(tx, g, own)) return { checks: [], done: false };
    const done = result.done ?? (!result.wip && !outcome?.reachedMaxCost && !!captured.commit);
    requireSubmittable(tx, g, own.todo, { summary, done, work });
    return { checks: checksOf(g, own.todo), done };
  });
  if (captured.unfinished && checks.length + Number(done) > 0) return sentBack(offered, captured.unfinished);
  job.show({ line: 'running the checks' });
  if (checks.length) await placed.tree.setUp(signal);
  const { wip, check_change } = result;
  const { runs, proof } = await judgeCode(
    placed.tree.session.with({ signal }),
    { goalId: job.served.id, todo: offered.todo, checks },
    { base: placed.base, tree: captured.tree, done, wip, check_change, keepScratch: true },
  );
  return {
    outcome,
    end(tx, g, own) {
      applyRequests(tx, g, own, requests);
      const offer = { summary, done: done && isJudged(tx, g, own), wip, proof, usage: outcome?.usage };
      return finishTurn(tx, g, own, offer, work, resultsOf(runs));
    },
  };
}

export async function takeTodoTurn(job: JobTurn, todo: Todo): Promise<Conclusion> {
  const { served, session } = job;
  const placed = await placeWork(job, todo);
  const held = heldWork(served, todo)?.offer;
  const isApproved =
    held && (await session.peek((tx) => protectedVerdict(session.goal(tx), held.origin))) === 'approved';
  const approved = isApproved && placed.conflicts.length === 0 ? held : undefined;
  const outcome = approved
    ? undefined
    : await runJobAgent(job, placed.tree, { packet: (files) => jobPacket(job, files, placed) });
  const summary = outcome ? recordedSummary(outcome) : (approved?.summary ?? '');

  const captured = await captureWork(job, todo, placed, summary).catch((error: unknown) => cutShort(error, outcome));
  if ('end' in captured) return captured;
  const work = workOf(job, todo, placed, captured);
  const offered = {
    job,
    todo,
    placed,
    captured,
    work,
    summary,
    outcome,
    result: outcome?.result ?? approved?.result ?? {},
  };
  const reason = outcome && reasonNotToJudge(job, outcome, work.changed);
  const cut = reason ? cutShort(reason, outcome) : undefined;
  const heldBack = await holdBack(offered, cut);
  if (heldBack) return heldBack;
  const conclusion =
    cut ??
    (await judge(offered).catch((error: unknown) => {
      const isTheWorksFault = error instanceof LoopxError && !blocksWrites(error) && !job.signal.aborted;
      return isTheWorksFault ? sentBack(offered, refusalOf(error)) : cutShort(job.signal.reason ?? error, outcome);
    }));
  return withPushedWork(offered, conclusion);
}
