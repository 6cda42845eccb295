/** One turn on a Todo: place the work, run the agent, commit what it left, and judge that. */

import { protectedVerdict } from '../../core/landing/guards.ts';
import { isAcceptedOverReview } from '../../core/landing/review.ts';
import type { Todo, TurnResult } from '../../core/model.ts';
import { areApproved } from '../../core/proof/check-change.ts';
import { offersAsDone } from '../../core/turn/offer.ts';
import { type AgentOutcome, recordedSummary } from '../agent/run-agent.ts';
import type { TurnFiles } from '../agent/turn-files.ts';
import { endIfMended } from '../blame/common-start.ts';
import { reasonNotToJudge, runJobAgent } from './agent-session.ts';
import { captureWork } from './capture-work.ts';
import { keepConversation } from './conversations.ts';
import { type HeldOffer, heldWork, holdWork } from './held-work.ts';
import { holdBack } from './hold-back.ts';
import { staysInUserTree } from './in-chat.ts';
import type { Conclusion, JobTurn } from './job-turn.ts';
import { cutShort } from './job-turn.ts';
import { judgeOffer } from './judge-offer.ts';
import { changesOfTodo, isWorkGone, withKeptWork, withUnfinished, workOf } from './offered.ts';
import { withRemarks } from './own-work.ts';
import { jobPacket } from './packet.ts';
import { placeWork } from './place-work.ts';
import type { PlacedWork } from './stages.ts';
import { endIfStuck, outcomeQuestion, withStatedOutcome } from './stated-outcome.ts';
import { unwrittenOutcome } from './unwritten.ts';
import { watchEdits } from './watch-edits.ts';

/** An offer that an earlier turn made and that can go on as it is. Such a turn needs no author. */
async function standingOffer({ served, session }: JobTurn, todo: Todo): Promise<HeldOffer | undefined> {
  const offer = heldWork(served, todo)?.offer;
  if (offer?.waitsFor !== 'person' && offer?.waitsFor !== 'check_approval') return offer;
  const isAgreed = await session.peek((tx) => {
    const g = session.goal(tx);
    if (offer.waitsFor === 'check_approval') return areApproved(g, todo.id);
    return offer.origin ? protectedVerdict(g, offer.origin) === 'approved' : isAcceptedOverReview(g, todo);
  });
  return isAgreed ? offer : undefined;
}

/** Runs the agent. Where the tree holds more than its base, this also finds out whether the agent itself changed it. */
async function runAuthor(job: JobTurn, todo: Todo, placed: PlacedWork) {
  const edits = placed.earlier || placed.parents[1] ? await watchEdits(job, placed) : undefined;
  const packet = (files: TurnFiles) => jobPacket(job, files, placed);
  const ended = await runJobAgent(job, placed, { packet, followUp: outcomeQuestion });
  const outcome = withStatedOutcome(job, ended);
  keepConversation(job, todo, outcome);
  return { outcome, edits: await edits?.() };
}

/** An agent that asks a question, or has run out of money, has not finished. */
const saysDone = ({ done, question }: TurnResult, outcome: AgentOutcome | undefined) =>
  done ?? (question?.trim() || outcome?.reachedMaxCost ? false : undefined);

export async function takeTodoTurn(job: JobTurn, todo: Todo): Promise<Conclusion> {
  const { served, session } = job;
  const placed = await placeWork(job, todo);
  const mended = await endIfMended(job, todo, placed);
  if (mended) return mended;
  const isAsLeft = placed.conflicts.length === 0;
  const standing = isAsLeft ? await standingOffer(job, todo) : undefined;
  const unwritten = isAsLeft ? unwrittenOutcome(job) : undefined;
  const author = standing || unwritten ? undefined : await runAuthor(job, todo, placed);
  if (!job.signal.aborted) await served.todoTurns.waitInLine(job.turn.id);
  const outcome = author?.outcome ?? unwritten;
  const summary = outcome ? recordedSummary(outcome) : (standing?.summary ?? '');
  const result = outcome?.result ?? standing?.result ?? {};

  const words = { summary, checkChange: result.check_change };
  const captured = await captureWork(job, todo, placed, words).catch((error: unknown) => cutShort(error, outcome));
  if ('end' in captured) return captured;
  const before = await changesOfTodo(job, placed, captured);
  const hasChangedFiles = author
    ? (author.edits?.hasChangedFiles ?? captured.changes.length > 0)
    : captured.tree !== todo.code?.tree;
  const work = workOf({ job, todo, placed, captured, before }, hasChangedFiles);
  const facts = {
    // The rest of what the Todo builds on is merged in by the next turn.
    saysDone: placed.missing?.length ? false : saysDone(result, outcome),
    hasChangedFiles,
    hasRewrittenFiles: !!author?.edits?.hasRewrittenFiles,
    hasCode: work.hasEarlierCode || !!todo.code,
    isWorkGone: isWorkGone({ job, placed, captured, before }, !!author && hasChangedFiles),
    strict: served.run.named?.strict,
  };
  const done = await session.peek((tx) => offersAsDone(session.goal(tx), todo, facts));
  const isAccepted = standing?.waitsFor === 'person' && !standing.origin;
  const offered = { job, todo, placed, captured, before, work, done, summary, outcome, result, isAccepted };
  const reason = outcome && reasonNotToJudge(job, outcome, work.changed);
  const cut = reason ? cutShort(reason, outcome) : undefined;

  if (!staysInUserTree(job)) holdWork(served, todo, captured);
  placed.tree.endTurn();
  const conclusion =
    (await holdBack(offered, cut)) ??
    (await withKeptWork(offered, cut ?? (await endIfStuck(offered)) ?? (await judgeOffer(offered))));
  return withRemarks(captured.remarks, withUnfinished(offered, conclusion, !!cut));
}
