/** From Gitea's answers to the model. */
import type { CiJob, Comment, Issue, IssueEvent, PullSummary, Review, ReviewRemark } from '../../port/model.ts';
import type { Authored, RawEvent, RawIssue, RawPull, RawRemark, RawReview, RawStatus } from './shapes.ts';

/** Times come in the server's own zone, and are compared as text. */
const utc = (time: string) => new Date(time).toISOString().replace('.000Z', 'Z');

/** Actions and deleted accounts have ids below 1. What a migration has brought is not the word of whoever ran it. */
const byline = ({ user, original_author }: Pick<Authored, 'user' | 'original_author'>) => ({
  author: user?.login ?? 'Ghost',
  bot: !user || user.id < 1 || !!original_author,
});

export const toComment = (raw: Authored): Comment => ({
  id: raw.id,
  ref: String(raw.id),
  order: raw.id,
  thread: Number(/(\d+)#[^#]*$/.exec(raw.html_url)?.[1]),
  ...byline(raw),
  body: raw.body,
  url: raw.html_url,
  at: utc(raw.created_at),
  edited: raw.updated_at !== raw.created_at,
});

export const toIssue = (raw: RawIssue): Issue => ({
  number: raw.number,
  node: String(raw.id),
  title: raw.title,
  body: raw.body,
  ...byline(raw),
  url: raw.html_url,
  open: raw.state === 'open',
  locked: raw.is_locked,
  isPull: !!raw.pull_request,
  elsewhere: false,
  labels: raw.labels?.map(({ name }) => name) ?? [],
  comments: raw.comments,
  updatedAt: utc(raw.updated_at),
  subIssues: { total: 0, closed: 0 },
  blockers: 0,
});

const EVENT_KINDS: Record<string, string> = { close: 'closed', reopen: 'reopened' };

export const toEvent = (raw: RawEvent): IssueEvent => ({
  id: raw.id,
  kind: raw.type === 'label' ? (raw.body ? 'labeled' : 'unlabeled') : (EVENT_KINDS[raw.type] ?? raw.type),
  ...byline(raw),
  at: utc(raw.created_at),
  label: raw.label?.name,
});

export function toPull(raw: RawPull): PullSummary {
  const { head, base } = raw;
  // Any reader can open a pull request by a push to `refs/for/`. It then has no branch, and counts as a fork's.
  const hasNoBranch = !!raw.flow || !head.label || (raw.state === 'open' && head.ref.startsWith('refs/pull/'));
  return {
    number: raw.number,
    title: raw.title,
    body: raw.body,
    author: byline(raw).author,
    url: raw.html_url,
    state: raw.merged ? 'merged' : raw.state,
    locked: raw.is_locked,
    draft: !!raw.draft,
    branch: head.label,
    head: head.sha,
    fork: head.repo_id !== base.repo_id || hasNoBranch,
    base: base.ref,
    defaultBranch: base.repo?.default_branch ?? '',
    mergeCommit: (raw.merged && raw.merge_commit_sha) || undefined,
    closedAt: raw.closed_at ? utc(raw.closed_at) : undefined,
    updatedAt: utc(raw.updated_at),
  };
}

const REVIEW_STATES: Record<string, string> = { REQUEST_CHANGES: 'CHANGES_REQUESTED', COMMENT: 'COMMENTED' };

export const toReview = (raw: RawReview): Review => ({
  id: raw.id,
  node: String(raw.id),
  ...byline(raw),
  state: raw.dismissed ? 'DISMISSED' : (REVIEW_STATES[raw.state] ?? raw.state),
  commit: raw.commit_id,
  body: raw.body,
  url: raw.html_url,
  at: utc(raw.submitted_at),
});

export const toRemark = (raw: RawRemark, review: number): ReviewRemark => ({
  id: raw.id,
  node: String(raw.id),
  review,
  ...byline(raw),
  path: raw.path,
  line: raw.position || raw.original_position || undefined,
  text: raw.body,
  url: raw.html_url,
  at: utc(raw.created_at),
  edited: raw.updated_at !== raw.created_at,
});

/** Actions reports a cancelled job as failed, and may report a skipped one as passed. Only the words tell. */
function resultOf({ status, description }: RawStatus): string {
  return /^Has been (cancelled|skipped)$/.exec(description)?.[1] ?? (status === 'warning' ? 'neutral' : status);
}

/** Actions gives its own addresses without the server. */
export const toJob = (raw: RawStatus, server: string): CiJob => ({
  name: raw.context,
  result: resultOf(raw),
  url: raw.target_url.startsWith('/') ? new URL(server).origin + raw.target_url : raw.target_url || undefined,
  summary: raw.description || undefined,
  at: utc(raw.created_at),
});
