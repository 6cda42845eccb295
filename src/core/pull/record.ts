import type { Draft } from '../draft.ts';
import { eventSentence } from '../events/events.ts';
import { recordEvidence } from '../evidence.ts';
import { requestBaseMerge } from '../landing/base.ts';
import { isGoalPull } from '../landing/standing.ts';
import { type GoalState, type Pull, type PullCi, type PullReview, same } from '../model.ts';
import { redacted } from '../secrets.ts';
import { clip, listed, oneLine } from '../text.ts';
import { forgetDelivery } from '../wait/delivery.ts';
import { unlink } from './link.ts';
import { closeRepair, heal, liveRepairs, openRepair } from './repair.ts';
import { draftNotice, isOurs, linkedTodos, objectors, watchPull } from './standing.ts';
import { isGreen } from './verdict.ts';

/** What the forge said of a pull request. Details are fetched only for what the record does not hold yet. */
export interface PullReading extends Pick<Pull, 'state' | 'url' | 'branch' | 'merge_commit'> {
  number: number;
  head: string;
  base: string;
  /** The branch that the work is meant for. */
  target: string;
  draft: boolean;
  /** `basisOf` the record at the time of reading. */
  basis: string;
  conflict?: boolean;
  ci?: Pick<PullCi, 'commit' | 'status'> & { failed: string[]; url?: string; details?: string };
  reviews: (PullReview & { commit?: string; details?: string })[];
  /** Commits of linked Todos that were made on top of the head that merged. */
  leftOut: string[];
}

/**
 * A fingerprint of what the record says. A reading is dropped if this has changed since it began, because another sync
 * has then recorded one that may be newer.
 */
export const basisOf = (pull: Pick<Pull, 'state' | 'head' | 'ci' | 'reviews'> | undefined) =>
  JSON.stringify([
    pull?.state ?? 'unknown',
    pull?.head,
    pull?.ci?.commit,
    pull?.ci?.status,
    pull?.ci?.failed ?? [],
    pull?.reviews?.map(({ id }) => id) ?? [],
  ]);

/** Whether CI has judged this pull request before, and so will judge each new commit. */
export const expectsCi = ({ ci }: Pull) => !!ci && (ci.expected || ci.status !== 'pending');

export const jobNames = (names: string[]) =>
  names.slice(0, 20).map((name) => oneLine(redacted(name), 200) || 'unnamed');

const short = (commit: string) => commit.slice(0, 7);

export function recordPull(tx: Draft, g: GoalState, reading: PullReading) {
  if (basisOf(g.pulls.get(String(reading.number))) !== reading.basis) return;
  const pull = watchPull(tx, g, reading.number);
  const { state, url, branch, head, merge_commit } = reading;
  const merging = state === 'merged' && pull.state !== 'merged';
  if (state !== pull.state || head !== pull.head) {
    tx.emit(g, 'pull_read', { pr: pull.id, state, commit: merge_commit ?? head });
    Object.assign(pull, { state, url, branch, head, merge_commit, since: tx.now, dismissed: undefined });
  }
  if (state === 'closed' || merging) endRepairs(tx, g, pull);
  const isAstray = merging && reading.base !== reading.target;
  if (isAstray && isOurs(g, pull)) tx.emit(g, 'pull_merged_elsewhere', { pr: pull.id, base: reading.base });
  if (isAstray && g.progress.handover && isGoalPull(g, pull)) g.progress.handover.pr = undefined;
  if (merging && g.goal.done_when === 'merged') {
    // What the merge did not take must not count as merged: it needs another PR.
    for (const todo of pull.todos.flatMap((id) => g.todos.get(id) ?? [])) {
      if (isAstray || todo.status !== 'in_review' || reading.leftOut.includes(todo.code?.commit ?? '')) unlink(g, todo);
    }
  }
  recordDraft(tx, g, pull, state === 'open' && reading.draft && isOurs(g, pull));
  if (reading.ci) recordCi(tx, g, pull, reading.ci);
  if (state !== 'open') return;
  if (reading.ci && isGreen(pull)) tx.observed.set(`ci_passed:${pull.id}`, 'met');
  recordReviews(tx, g, pull, reading);
  if (reading.conflict === false) heal(tx, g, pull, 'conflict', `PR #${pull.id} merges cleanly again`);
  if (reading.conflict && isGoalPull(g, pull) && !g.progress.handover?.stale && head === g.progress.tip)
    requestBaseMerge(tx, g, { summary: `PR #${pull.id} conflicts with ${reading.base}.` });
  if (reading.conflict && pull.todos.length) {
    const body = `Merge ${reading.base} into the branch, resolve the conflicts and push. ${url}`;
    openRepair(tx, g, pull, { kind: 'conflict', key: head, title: `Resolve the conflicts of PR #${pull.id}`, body });
  }
}

function recordDraft(tx: Draft, g: GoalState, pull: Pull, draft: boolean) {
  if (draft === !!pull.draft) return;
  pull.draft = draft || undefined;
  forgetDelivery(g, draftNotice(pull));
  tx.emit(g, 'draft_read', { pr: pull.id, draft });
}

/** A PR that has ended needs no repair, except one that a person asked for on a PR that then merged. */
function endRepairs(tx: Draft, g: GoalState, pull: Pull) {
  const merged = pull.state === 'merged';
  for (const kind of ['ci', 'conflict', 'review', 'fix'] as const) {
    for (const todo of liveRepairs(g, pull, kind)) {
      if (!merged || (kind !== 'fix' && todo.status !== 'in_review'))
        closeRepair(tx, g, todo, 'dropped', `PR #${pull.id} was ${pull.state}`);
    }
  }
  pull.repairs = undefined;
}

function recordCi(
  tx: Draft,
  g: GoalState,
  pull: Pull,
  { commit, status, failed, url, details }: NonNullable<PullReading['ci']>,
) {
  const where = `PR #${pull.id} at ${short(commit)}`;
  const old = pull.ci;
  if (!same([old?.commit, old?.status, old?.failed ?? []], [commit, status, failed])) {
    const verdict = eventSentence(tx.emit(g, 'ci_read', { pr: pull.id, commit, status, failed }));
    pull.since = tx.now;
    pull.ci = {
      commit,
      status,
      failed: failed.length ? failed : undefined,
      url,
      expected: expectsCi(pull) || undefined,
    };
    if (status !== 'pending') {
      const summary = clip(redacted([verdict, details].filter(Boolean).join('\n')), 8000);
      const [todo] = linkedTodos(tx, g, pull);
      pull.ci.evidence = recordEvidence(
        tx,
        g,
        { tier: 'validated', result: status, summary, commit, pr: Number(pull.id), url },
        todo,
      ).id;
    }
  }
  if (status === 'passed') heal(tx, g, pull, 'ci', `CI passed on ${where}`);
  const current = pull.state !== 'closed' && commit === (pull.merge_commit ?? pull.head);
  if (status !== 'failed' || details === undefined || !current || !isOurs(g, pull)) return;
  const title = `Repair CI ${pull.merge_commit ? 'after the merge of' : 'on'} PR #${pull.id}: ${listed(failed, 3)}`;
  const fork =
    pull.branch || pull.merge_commit ? '' : `\nThe PR comes from a fork; its code is at refs/pull/${pull.id}/head.`;
  openRepair(tx, g, pull, {
    kind: 'ci',
    key: commit,
    title,
    body: `CI failed on commit ${commit}.\n${details}${fork}`,
  });
}

function recordReviews(tx: Draft, g: GoalState, pull: Pull, reading: PullReading) {
  const reviews = reading.reviews.map(({ id, by, verdict }) => ({ id, by, verdict }));
  if (
    !same(
      reviews.map(({ id }) => id),
      (pull.reviews ?? []).map(({ id }) => id),
    )
  ) {
    tx.emit(g, 'reviews_read', { pr: pull.id });
    pull.reviews = reviews.length ? reviews : undefined;
  }
  for (const { id, by, details } of reading.reviews) {
    if (details === undefined || !isOurs(g, pull)) continue;
    openRepair(tx, g, pull, {
      kind: 'review',
      key: String(id),
      title: `Make the changes that ${by} requested on PR #${pull.id}`,
      body: details,
    });
  }
  for (const todo of objectors(pull).length ? [] : liveRepairs(g, pull, 'review')) {
    closeRepair(tx, g, todo, 'done', `no request for changes stands on PR #${pull.id}`);
  }
}
