import { type Merges, seeMerges } from '../app/goal/merged.ts';
import { clearPushed } from '../app/goal/status.ts';
import type { Session } from '../app/session/session.ts';
import type { Code } from '../core/model.ts';
import { settle } from '../core/settle.ts';
import { statusOf } from '../core/status.ts';
import { readWorkTree } from '../git/worktree.ts';
import { draftOf } from '../store/store.ts';
import { type GoalDetail, goalDetail } from './goal-detail.ts';
import { type Overview, overviewOf, type Past } from './overview.ts';
import type { Transitions } from './transitions.ts';

/** One revision at one moment. A Goal's details are worked out when they are first asked for. */
export interface Reading {
  overview: Overview;
  /** Unset for a Goal that is unknown or cannot be read. */
  detail(goalId: string, options: { withHistory: boolean }): Promise<GoalDetail | undefined>;
}

export async function readOverview(
  session: Session,
  revision: string,
  transitions: Transitions,
  merges: Merges,
): Promise<Reading> {
  const history = await session.store.history(revision);
  const tx = draftOf(await session.store.snapshot(revision), history, session.context());
  settle(tx);
  seeMerges(tx, merges);
  const statuses = statusOf(tx, session.identity.declared.goal_id);
  await clearPushed(session, statuses);
  // With no remote, work is where it belongs.
  if (session.repo.remotes.length === 0) for (const status of statuses) status.unpushed = undefined;
  const past: Past = { receipts: await transitions.upTo(revision), pausedAt: new Map() };
  for (const { goal } of tx.state.goals.values())
    if (goal.status === 'paused') past.pausedAt.set(goal.id, await transitions.statusChangedAt(revision, goal));

  let workTree: Promise<Code> | undefined;
  return {
    overview: overviewOf(tx, statuses, past),
    async detail(goalId, { withHistory }) {
      const g = statuses.some(({ goal_id }) => goal_id === goalId) ? tx.state.goals.get(goalId) : undefined;
      if (!g) return undefined;
      const needsWorkTree = withHistory && !g.goal.into && tx.allEvidence(g).some(({ tree }) => tree);
      if (needsWorkTree) workTree ??= readWorkTree(session.repo);
      return goalDetail(tx, g, past, { withHistory, code: needsWorkTree ? await workTree : undefined });
    },
  };
}
