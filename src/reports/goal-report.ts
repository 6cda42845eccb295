import { findMerges, seeMerges } from '../app/goal/merged.ts';
import type { Session } from '../app/session/session.ts';
import { receiptsUpTo } from '../app/state/past.ts';
import { Frontier } from '../core/frontier.ts';
import { handOverOf } from '../core/hand-over/hand-over.ts';
import { ROLES } from '../core/limits/roles.ts';
import { byAge } from '../core/model.ts';
import { changedChecks } from '../core/proof/check-change.ts';
import { goalStatus } from '../core/status.ts';
import { todoView } from '../core/todo/view.ts';
import { readWorkTree } from '../git/worktree.ts';
import { codeOnOffer, freshnessIn } from './freshness.ts';
import { runOf } from './run-record.ts';
import { usageOf } from './run-usage.ts';
import { startsTurn, timelineOf } from './timeline.ts';

/** All that the next person or agent needs to take a Goal over, and its record as a run for `compare`. */
export async function goalReport(session: Session) {
  const { goal_id, ...reply } = await session.read((tx) => ({ goal_id: session.goal(tx).goal.id }));
  const [all, code, merges] = await Promise.all([
    receiptsUpTo(session, reply.revision),
    readWorkTree(session.repo),
    findMerges(session, reply.revision),
  ]);
  const receipts = all.filter(({ goal }) => goal === goal_id);
  return session.view(reply.revision, (tx) => {
    const g = session.goal(seeMerges(tx, merges), goal_id);
    const frontier = new Frontier(g, tx.now);
    const { stopped_at, waiting_on, next_actor } = goalStatus(tx, g);
    const timeline = timelineOf(tx, g, receipts);
    const finished = tx
      .allFinished(g)
      .sort((a, b) => (b.finished_at ?? '').localeCompare(a.finished_at ?? '') || byAge(b, a));
    const live = [...g.todos.values()].sort((a, b) => a.priority - b.priority || byAge(a, b));
    const usage = usageOf(g, receipts);
    const hand_over = handOverOf(tx, g, usage);
    const isFresh = freshnessIn(g, code);
    return {
      ...reply,
      now: tx.now,
      verified: hand_over.verified,
      hand_over,
      goal: g.goal,
      /** The commit that evidence is fresh for. Unset where that is the reader's own work tree. */
      offered_commit: codeOnOffer(g)?.commit,
      change: g.progress.change,
      stopped_at,
      waiting_on,
      next_actor,
      changed_checks: changedChecks(tx, g),
      gates: [...g.gates.values()].sort(byAge),
      todos: [...live, ...finished].map((todo) => todoView(frontier, g, todo)),
      evidence: tx.allEvidence(g).map((record) => ({ ...record, fresh: isFresh(record) })),
      turns: receipts.filter(startsTurn).length,
      usage,
      usage_by_role: (g.progress.usage_by_role ?? []).toSorted((a, b) => ROLES.indexOf(a.role) - ROLES.indexOf(b.role)),
      timeline,
      run: runOf(g, receipts, timeline),
    };
  });
}

export type GoalReport = Awaited<ReturnType<typeof goalReport>>;
