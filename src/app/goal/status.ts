import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Draft } from '../../core/draft.ts';
import { FORMAT, formatReadBy } from '../../core/format.ts';
import { RUNNER_PATH } from '../../core/layout.ts';
import { type GoalStatus, statusOf } from '../../core/status.ts';
import { type Ask, inboxOf } from '../../core/wait/inbox.ts';
import type { Reply, Session } from '../session/session.ts';

export interface StatusInput {
  /** Only what waits for these logins or roles. */
  for?: string[];
  /** A past moment: a revision of the state branch, a time, or a duration before now. */
  at?: string;
}

export interface Status {
  now: string;
  goals: GoalStatus[];
  past?: true;
  for?: string[];
  inbox?: Ask[];
  /** How much else waits for a role that the person may hold. */
  for_roles?: number;
}

/** Where each Goal stands, whom it waits for and who acts next. */
export async function status(session: Session, input: StatusInput = {}): Promise<Reply & Status> {
  const look = (tx: Draft): Status => {
    const goals = statusOf(tx, session.identity.declared.goal_id);
    return { now: tx.now, goals, ...(input.for && { for: input.for, ...inboxOf(tx, goals, input.for) }) };
  };
  if (input.at !== undefined) {
    const [reply, { momentOf }] = await Promise.all([session.read(() => ({})), import('../state/past.ts')]);
    const { revision, now } = await momentOf(session, reply.revision, input.at.trim());
    const then = await session.with({ clock: () => now }).view(revision, look, { past: true });
    return { ...reply, revision, past: true, ...then };
  }
  const reply = await withMerges(session, await session.read(look), look);
  await clearPushed(session, reply.goals);
  const warning = holdsOldRunner(session) && (await import('../state/old-runner.ts')).oldRunnerWarning(session);
  return warning ? { ...reply, warnings: [...(reply.warnings ?? []), warning] } : reply;
}

/** Only a Goal that waits for its merge makes this ask git. */
async function withMerges(
  session: Session,
  reply: Reply & Status,
  look: (tx: Draft) => Status,
): Promise<Reply & Status> {
  if (!reply.goals.some(({ into, waiting_on }) => into && waiting_on.some(({ kind }) => kind === 'review')))
    return reply;
  const { findMerges, seeMerges } = await import('./merged.ts');
  const merges = await findMerges(session, reply.revision);
  return merges.length
    ? { ...reply, ...(await session.view(reply.revision, (tx) => look(seeMerges(tx, merges)))) }
    : reply;
}

/** Asking git costs time, so that is done only when the copy in the work tree is too old. */
function holdsOldRunner({ repo: { top } }: Session): boolean {
  const file = top && join(top, RUNNER_PATH);
  if (!file || !statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
  return formatReadBy(readFileSync(file, 'latin1')) < FORMAT;
}

/** The user may have committed and pushed since work was flagged as unpushed. That needs no write to show. */
export async function clearPushed(session: Session, goals: GoalStatus[]) {
  const flagged = goals.filter((goal) => goal.unpushed);
  const trees = flagged.length
    ? await session.repo.git.maybe(['log', '--format=%T', '-n500', '--exclude=*/loopx/state', '--remotes'])
    : undefined;
  for (const goal of flagged) if (goal.unpushed && trees?.includes(goal.unpushed.tree)) goal.unpushed = undefined;
}
