/** The end of a Goal with a branch of its own: it passes the audit, waits for a merge, and sees that merge. */

import type { Draft } from '../draft.ts';
import { doneTodos, whyUnproved } from '../hand-over/work.ts';
import type { GoalState } from '../model.ts';
import { todosChangingOldTests } from '../proof/check-change.ts';
import { askedDigest } from './standing.ts';

const branchOf = (g: GoalState) => ({ branch: g.goal.into ?? '' });

export function handOver(tx: Draft, g: GoalState, commit: string) {
  const { pr, repairs } = g.progress.handover ?? {};
  const unproved = doneTodos(tx, g).filter(whyUnproved).length || undefined;
  g.progress.handover = { commit, since: tx.now, pr, asked: askedDigest(g.goal), repairs, unproved };
  const todos = todosChangingOldTests(tx, g);
  if (todos.length) g.progress.handover.changed_checks = todos;
  tx.emit(g, 'handed_over', branchOf(g));
}

export function linkHandoverPull(tx: Draft, g: GoalState, { number, url }: { number: number; url: string }) {
  const { handover } = g.progress;
  if (!handover || handover.pr === number) return;
  handover.pr = number;
  g.pulls.set(String(number), { id: String(number), state: 'unknown', url, todos: [], since: tx.now });
  tx.emit(g, 'handover_pull_opened', { ...branchOf(g), pr: number });
}

/** Work that lands after the hand-over must be audited too. After the merge, it needs a hand-over of its own. */
export function outdateHandover({ progress }: GoalState) {
  if (progress.handover?.merged) progress.handover = undefined;
  else if (progress.handover) progress.handover.stale = true;
}

/** Records that the base branch contains `into` as it was at a commit. It stays `stale` unless that is what was audited. */
export function recordHandoverMerged(tx: Draft, g: GoalState, commit: string | undefined) {
  const { handover, tip } = g.progress;
  if (!handover || handover.merged) return;
  const holdsAllWork = !handover.stale || commit === tip;
  const isOtherCode = !!commit && commit !== handover.commit;
  const stale = isOtherCode || (!!handover.asked && handover.asked !== askedDigest(g.goal)) || undefined;
  g.progress.handover = holdsAllWork ? { ...handover, stale, merged: true } : undefined;
  tx.emit(g, 'handover_merged', branchOf(g));
}

export function notePullMerged(tx: Draft, g: GoalState) {
  const pull = g.pulls.get(String(g.progress.handover?.pr));
  if (pull?.state === 'merged') recordHandoverMerged(tx, g, pull.head);
}
