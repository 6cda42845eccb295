import { statusOf } from '../core/status.ts';
import type { Session } from './session.ts';

/** Where each Goal stands, whom it waits for and who acts next. */
export async function status(session: Session) {
  const reply = await session.read((tx) => ({ now: tx.now, goals: statusOf(tx, session.identity.declared.goal_id) }));
  const flagged = reply.goals.filter((goal) => goal.unpushed);
  // The user may have committed and pushed since; that needs no write to show.
  const trees = flagged.length
    ? await session.repo.git.maybe(['log', '--format=%T', '-n500', '--exclude=*/loopx/state', '--remotes'])
    : undefined;
  for (const goal of flagged) if (goal.unpushed && trees?.includes(goal.unpushed.tree)) goal.unpushed = undefined;
  return reply;
}
