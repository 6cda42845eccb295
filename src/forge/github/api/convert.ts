/** From GitHub's answers to the model. */
import type { components } from '@octokit/openapi-types';
import type { Comment, Issue, IssueEvent, PullSummary, Review, ReviewRemark } from '../../port/model.ts';

type Raw<Name extends keyof components['schemas']> = components['schemas'][Name];
type User = { login: string; type: string } | null | undefined;

/** `ghost` is GitHub's own name for a deleted account. */
const byline = (user: User) => ({ author: user?.login ?? 'ghost', bot: user?.type === 'Bot' });

/** The repository and number in the API's address of an issue. */
function placeOf(url: string | null | undefined) {
  const [, repository = '', number] = /\/repos\/([^/]+\/[^/]+)(?:\/issues\/(\d+))?$/.exec(url ?? '') ?? [];
  return { repository: repository.toLowerCase(), number: Number(number) };
}

export const toComment = (raw: Raw<'issue-comment'>): Comment => ({
  id: Number(raw.id),
  ref: String(raw.id),
  order: Number(raw.id),
  thread: Number(raw.issue_url.split('/').at(-1)),
  ...byline(raw.user),
  body: raw.body ?? '',
  url: raw.html_url,
  at: raw.created_at,
  edited: raw.updated_at !== raw.created_at,
});

export function toIssue(raw: Raw<'issue'>, repository: string): Issue {
  const isHere = (url: string | null | undefined) => placeOf(url).repository === repository.toLowerCase();
  return {
    number: raw.number,
    node: raw.node_id,
    title: raw.title,
    body: raw.body ?? '',
    ...byline(raw.user),
    url: raw.html_url,
    open: raw.state === 'open',
    locked: raw.locked,
    isPull: raw.pull_request !== undefined,
    elsewhere: !!raw.repository_url && !isHere(raw.repository_url),
    labels: raw.labels.flatMap((label) => (typeof label === 'string' ? label : (label.name ?? []))),
    comments: raw.comments,
    updatedAt: raw.updated_at,
    parent: isHere(raw.parent_issue_url) ? placeOf(raw.parent_issue_url).number : undefined,
    subIssues: { total: raw.sub_issues_summary?.total ?? 0, closed: raw.sub_issues_summary?.completed ?? 0 },
    blockers: raw.issue_dependencies_summary?.blocked_by ?? 0,
  };
}

export const toPull = (raw: Raw<'pull-request'> | Raw<'pull-request-simple'>): PullSummary => ({
  number: raw.number,
  title: raw.title,
  body: raw.body ?? '',
  author: byline(raw.user).author,
  url: raw.html_url,
  state: raw.merged_at ? 'merged' : raw.state === 'open' ? 'open' : 'closed',
  locked: raw.locked,
  draft: raw.draft ?? false,
  branch: raw.head.ref,
  head: raw.head.sha,
  // A deleted fork leaves no repository.
  fork: raw.head.repo?.full_name !== raw.base.repo.full_name,
  base: raw.base.ref,
  defaultBranch: raw.base.repo.default_branch,
  // Before the merge, this field names a trial merge that is on no branch. Newer API versions lack it.
  mergeCommit: (raw.merged_at && raw.merge_commit_sha) || undefined,
  closedAt: raw.closed_at ?? undefined,
  updatedAt: raw.updated_at,
});

export const toReview = (raw: Raw<'pull-request-review'>): Review => ({
  id: Number(raw.id),
  node: raw.node_id,
  ...byline(raw.user),
  state: raw.state,
  commit: raw.commit_id ?? '',
  body: raw.body,
  url: raw.html_url,
  at: raw.submitted_at ?? '',
});

export const toReviewRemark = (raw: Raw<'pull-request-review-comment'>): ReviewRemark => ({
  id: Number(raw.id),
  node: raw.node_id,
  review: Number(raw.pull_request_review_id),
  ...byline(raw.user),
  path: raw.path,
  line: raw.line ?? raw.original_line,
  text: raw.body,
  url: raw.html_url,
  at: raw.created_at,
});

export const toEvent = (raw: Raw<'issue-event-for-issue'>): IssueEvent => ({
  id: raw.id,
  kind: raw.event,
  ...byline(raw.actor),
  at: raw.created_at,
  label: 'label' in raw ? raw.label.name : undefined,
  commit: raw.commit_id ?? undefined,
  subIssue: 'sub_issue' in raw ? raw.sub_issue?.number : undefined,
});
