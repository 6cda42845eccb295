import type { Session } from '../app/session/session.ts';
import { receiptsUpTo } from '../app/state/past.ts';
import { isCurrent } from '../core/evidence.ts';
import { Frontier } from '../core/frontier.ts';
import { byAge } from '../core/model.ts';
import { changedChecks } from '../core/proof/check-change.ts';
import { goalStatus } from '../core/status.ts';
import { todoView } from '../core/todo/view.ts';
import { readWorkTree } from '../git/worktree.ts';
import { runOf } from './run-record.ts';
import { usageOf } from './run-usage.ts';
import { startsTurn, timelineOf } from './timeline.ts';

/** All that the next person or agent needs to take a Goal over, and its record as a run for `compare`. */
export async function goalReport(session: Session) {
  const { goal_id, ...reply } = await session.read((tx) => ({ goal_id: session.goal(tx).goal.id }));
  const [all, code] = await Promise.all([receiptsUpTo(session, reply.revision), readWorkTree(session.repo)]);
  const receipts = all.filter(({ goal }) => goal === goal_id);
  return session.view(reply.revision, (tx) => {
    const g = session.goal(tx, goal_id);
    const frontier = new Frontier(g, tx.now);
    const { stopped_at, waiting_on, next_actor } = goalStatus(tx, g);
    const timeline = timelineOf(tx, g, receipts);
    const finished = tx
      .allFinished(g)
      .sort((a, b) => (b.finished_at ?? '').localeCompare(a.finished_at ?? '') || byAge(b, a));
    const live = [...g.todos.values()].sort((a, b) => a.priority - b.priority || byAge(a, b));
    return {
      ...reply,
      now: tx.now,
      goal: g.goal,
      stopped_at,
      waiting_on,
      next_actor,
      changed_checks: changedChecks(tx, g),
      gates: [...g.gates.values()].sort(byAge),
      todos: [...live, ...finished].map((todo) => todoView(frontier, g, todo)),
      evidence: tx.allEvidence(g).map((record) => ({ ...record, fresh: isCurrent(g, record, code) })),
      turns: receipts.filter(startsTurn).length,
      usage: usageOf(g, receipts),
      timeline,
      run: runOf(g, receipts, timeline),
    };
  });
}

export type GoalReport = Awaited<ReturnType<typeof goalReport>>;
