/** One turn on a Todo: place the work, run the agent, commit what it left, and judge that. */

import { protectedVerdict } from '../../core/landing/guards.ts';
import { isAcceptedOverReview } from '../../core/landing/review.ts';
import type { Todo } from '../../core/model.ts';
import { recordedSummary } from '../agent/run-agent.ts';
import { reasonNotToJudge, runJobAgent } from './agent-session.ts';
import { captureWork } from './capture-work.ts';
import { type HeldOffer, heldWork } from './held-work.ts';
import { holdBack } from './hold-back.ts';
import type { Conclusion, JobTurn } from './job-turn.ts';
import { cutShort } from './job-turn.ts';
import { judgeOffer } from './judge-offer.ts';
import { withPushedWork, workOf } from './offered.ts';
import { jobPacket } from './packet.ts';
import { placeWork } from './place-work.ts';

/** An offer that an earlier turn made and that can go on as it is. Such a turn needs no author. */
async function standingOffer({ served, session }: JobTurn, todo: Todo): Promise<HeldOffer | undefined> {
  const offer = heldWork(served, todo)?.offer;
  if (!offer || offer.waitsFor === 'reviewer') return offer;
  const isAgreed = await session.peek((tx) => {
    const g = session.goal(tx);
    return offer.origin ? protectedVerdict(g, offer.origin) === 'approved' : isAcceptedOverReview(g, todo);
  });
  return isAgreed ? offer : undefined;
}

export async function takeTodoTurn(job: JobTurn, todo: Todo): Promise<Conclusion> {
  const placed = await placeWork(job, todo);
  const standing = placed.conflicts.length === 0 ? await standingOffer(job, todo) : undefined;
  const outcome = standing
    ? undefined
    : await runJobAgent(job, placed.tree, { packet: (files) => jobPacket(job, files, placed) });
  const summary = outcome ? recordedSummary(outcome) : (standing?.summary ?? '');
  const result = outcome?.result ?? standing?.result ?? {};

  const captured = await captureWork(job, todo, placed, summary).catch((error: unknown) => cutShort(error, outcome));
  if ('end' in captured) return captured;
  const work = workOf(job, todo, placed, captured);
  const isAccepted = standing?.waitsFor === 'person' && !standing.origin;
  const offered = { job, todo, placed, captured, work, summary, outcome, result, isAccepted };
  const reason = outcome && reasonNotToJudge(job, outcome, work.changed);
  const cut = reason ? cutShort(reason, outcome) : undefined;
  return (await holdBack(offered, cut)) ?? withPushedWork(offered, cut ?? (await judgeOffer(offered)));
}
