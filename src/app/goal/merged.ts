/** Lets a read see a merge that no runner or sync has recorded yet. It writes nothing. */

import type { Draft } from '../../core/draft.ts';
import { LoopxError } from '../../core/errors.ts';
import { closeIfMerged } from '../../core/goal/close.ts';
import { recordHandoverMerged } from '../../core/landing/handover.ts';
import { awaitedHandover } from '../../core/landing/standing.ts';
import type { Goal } from '../../core/model.ts';
import { CodeRemote } from '../../git/code-remote.ts';
import { mergedAs } from '../../git/merge.ts';
import type { Session } from '../session/session.ts';

/** The commits on offer that have been merged, each with its Goal. */
export type Merges = { goal: string; commit: string }[];

async function isMerged({ repo, options }: Session, { base, remote }: Goal, commit: string): Promise<boolean> {
  const { git } = repo;
  if (remote && !options.offline) return !!(await (await CodeRemote.read(repo, base)).mergedAs(commit, base));
  const ref = remote ? `refs/remotes/${CodeRemote.nameIn(repo, base)}/${base}` : `refs/heads/${base}`;
  const baseTip = await git.maybe(['rev-parse', '-q', '--verify', ref]);
  return !!baseTip && (await git.has(commit)) && !!(await mergedAs(git, commit, baseTip));
}

/** Asks git only while a Goal waits for its merge. Where git cannot tell, the state's own word stands. */
export async function findMerges(session: Session, revision: string): Promise<Merges> {
  const awaited = await session.view(revision, (tx) =>
    [...tx.state.goals.values()].flatMap((g) => {
      const commit = g.goal.status !== 'closed' && awaitedHandover(g)?.commit;
      return commit ? { goal: g.goal, commit } : [];
    }),
  );
  const merges: Merges = [];
  for (const { goal, commit } of awaited) {
    const merged = await isMerged(session, goal, commit).catch((error: unknown) =>
      error instanceof LoopxError ? false : Promise.reject(error),
    );
    if (merged) merges.push({ goal: goal.id, commit });
  }
  return merges;
}

/** Draws the consequences on a read's own copy of the state. */
export function seeMerges(tx: Draft, merges: Merges): Draft {
  for (const { goal, commit } of merges) {
    const g = tx.state.goals.get(goal);
    if (!g || g.goal.status === 'closed' || awaitedHandover(g)?.commit !== commit) continue;
    recordHandoverMerged(tx, g, commit);
    closeIfMerged(tx, g);
  }
  return tx;
}
