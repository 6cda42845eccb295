import type { Octokit } from 'octokit';
import type { Access } from '../../core/gate/authority.ts';
import { connect, statusOf } from './client.ts';
import type { RepositoryAddress } from './locate.ts';
import {
  type Comment,
  type CommitStatus,
  type Issue,
  type Job,
  PAGE,
  type PullDetail,
  type PullSummary,
  type Remark,
  type Review,
} from './model.ts';

type Rest = Octokit['rest'];
type Data<Method extends (...args: never[]) => Promise<{ data: unknown }>> = Awaited<ReturnType<Method>>['data'];
type RawPull = Data<Rest['pulls']['get']> | Data<Rest['pulls']['list']>[number];

/** GitHub's own name for a deleted account. */
const loginOf = (user: { login: string } | null) => user?.login ?? 'ghost';

const toComment = (raw: Data<Rest['issues']['getComment']>): Comment => ({
  id: Number(raw.id),
  thread: Number(raw.issue_url.split('/').at(-1)),
  author: loginOf(raw.user),
  bot: raw.user?.type === 'Bot',
  body: raw.body ?? '',
  url: raw.html_url,
  at: raw.created_at,
  edited: raw.updated_at !== raw.created_at,
});

const toIssue = (raw: Data<Rest['issues']['get']>): Issue => ({
  number: raw.number,
  title: raw.title,
  body: raw.body ?? '',
  author: loginOf(raw.user),
  url: raw.html_url,
  open: raw.state === 'open',
  locked: raw.locked,
  isPull: raw.pull_request !== undefined,
  labels: raw.labels.flatMap((label) => (typeof label === 'string' ? label : (label.name ?? []))),
  comments: raw.comments,
});

const toPull = (raw: RawPull): PullSummary => ({
  number: raw.number,
  title: raw.title,
  body: raw.body ?? '',
  author: loginOf(raw.user),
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
  // Before the merge, this field names a trial merge that is on no branch.
  mergeCommit: (raw.merged_at && raw.merge_commit_sha) || undefined,
  closedAt: raw.closed_at ?? undefined,
});

/** For requests to which "there is none" is an answer. */
export async function orNothing<T>(request: Promise<T>, statuses = [404, 410]): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (statuses.includes(statusOf(error) ?? 0)) return undefined;
    throw error;
  }
}

/** One repository's API. Requests that only set-up or the agent workflow make are written there, on `rest` and `at`. */
export class GitHub {
  readonly name: string;
  readonly octokit: Octokit;
  readonly rest: Rest;
  readonly at: { owner: string; repo: string };

  constructor({ api, owner, repo }: RepositoryAddress, token: string) {
    this.name = `${owner}/${repo}`;
    this.octokit = connect(api, token);
    this.rest = this.octokit.rest;
    this.at = { owner, repo };
  }

  /** The token's user. The token of a workflow or an app has none. */
  async user(): Promise<string | undefined> {
    try {
      return (await this.rest.users.getAuthenticated()).data.login;
    } catch (error) {
      if ((error as { code?: string }).code === 'github_forbidden') return undefined;
      throw error;
    }
  }

  async repository(): Promise<{ defaultBranch: string; canPush?: boolean; hasIssues: boolean }> {
    const { data } = await this.rest.repos.get(this.at);
    return { defaultBranch: data.default_branch, canPush: data.permissions?.push, hasIssues: data.has_issues };
  }

  /** `permission` says `write` for a maintainer, and `role_name` may be a custom role, so both are needed. */
  async role(username: string): Promise<Access> {
    const found = await orNothing(this.rest.repos.getCollaboratorPermissionLevel({ ...this.at, username }));
    if (found?.data.permission === 'admin') return 'admin';
    if (found?.data.permission !== 'write') return 'read';
    return found.data.role_name === 'maintain' ? 'maintain' : 'write';
  }

  async issue(issue_number: number): Promise<Issue | undefined> {
    const found = await orNothing(this.rest.issues.get({ ...this.at, issue_number }));
    return found && toIssue(found.data);
  }

  /** One page of open issues and pull requests, newest first. */
  async openIssues(creator?: string): Promise<Issue[]> {
    return (await this.rest.issues.listForRepo({ ...this.at, state: 'open', creator, per_page: PAGE })).data.map(
      toIssue,
    );
  }

  async createIssue(title: string, body: string): Promise<Issue> {
    return toIssue((await this.rest.issues.create({ ...this.at, title, body })).data);
  }

  async editIssue(issue_number: number, change: { body?: string; state?: 'closed' }): Promise<void> {
    await this.rest.issues.update({ ...this.at, issue_number, ...change });
  }

  /** The newest page of comments on all issues and pull requests. */
  async latestComments(): Promise<Comment[]> {
    const query = { ...this.at, sort: 'created', direction: 'desc', per_page: PAGE } as const;
    return (await this.rest.issues.listCommentsForRepo(query)).data.map(toComment);
  }

  /** A thread's comments, oldest first. Paging stops on reaching `known`, the newest ones, if the caller has them. */
  async comments(issue_number: number, known: Comment[] = [], total = Infinity): Promise<Comment[]> {
    const found = new Map(known.map((comment) => [comment.id, comment]));
    if (found.size !== total) {
      const query = { ...this.at, issue_number, per_page: PAGE };
      for await (const page of this.octokit.paginate.iterator(this.rest.issues.listComments, query)) {
        const reached = page.data.some((raw) => found.has(Number(raw.id)));
        for (const comment of page.data.map(toComment)) found.set(comment.id, comment);
        if (reached) break;
      }
    }
    return [...found.values()].sort((a, b) => a.id - b.id);
  }

  async createComment(issue_number: number, body: string): Promise<Comment> {
    return toComment((await this.rest.issues.createComment({ ...this.at, issue_number, body })).data);
  }

  async editComment(comment_id: number, body: string): Promise<void> {
    await this.rest.issues.updateComment({ ...this.at, comment_id, body });
  }

  async deleteComment(comment_id: number): Promise<void> {
    await orNothing(this.rest.issues.deleteComment({ ...this.at, comment_id }));
  }

  /** One page of pull requests in any state, the last changed first. */
  async pulls(filter: { branch?: string; base?: string } = {}): Promise<PullSummary[]> {
    const head = filter.branch && `${this.at.owner}:${filter.branch}`;
    const order = { state: 'all', sort: 'updated', direction: 'desc', per_page: PAGE } as const;
    return (await this.rest.pulls.list({ ...this.at, ...order, head, base: filter.base })).data.map(toPull);
  }

  async pull(pull_number: number): Promise<PullDetail | undefined> {
    const raw = (await orNothing(this.rest.pulls.get({ ...this.at, pull_number })))?.data;
    return (
      raw && { ...toPull(raw), comments: raw.comments, conflict: raw.mergeable === null ? undefined : !raw.mergeable }
    );
  }

  async createPull(pull: { title: string; body: string; head: string; base: string }): Promise<PullSummary> {
    return toPull((await this.rest.pulls.create({ ...this.at, ...pull })).data);
  }

  async editPull(pull_number: number, change: { body: string }): Promise<void> {
    await this.rest.pulls.update({ ...this.at, pull_number, ...change });
  }

  async reviews(pull_number: number): Promise<Review[]> {
    const all = await this.octokit.paginate(this.rest.pulls.listReviews, { ...this.at, pull_number, per_page: PAGE });
    return all.map((raw) => ({
      id: Number(raw.id),
      author: loginOf(raw.user),
      bot: raw.user?.type === 'Bot',
      state: raw.state,
      commit: raw.commit_id ?? '',
      body: raw.body,
      url: raw.html_url,
    }));
  }

  /** The list for one review gives positions in the diff; only the list for the whole PR gives lines. */
  async reviewRemarks(pull_number: number, review: number): Promise<Remark[]> {
    const query = { ...this.at, pull_number, per_page: PAGE };
    return (await this.octokit.paginate(this.rest.pulls.listReviewComments, query))
      .filter((raw) => Number(raw.pull_request_review_id) === review)
      .map((raw) => ({ path: raw.path, line: raw.line ?? raw.original_line, text: raw.body }));
  }

  async checkRuns(ref: string): Promise<Job[]> {
    const all = await this.octokit.paginate(this.rest.checks.listForRef, { ...this.at, ref, per_page: PAGE });
    return all.map((raw) => ({
      name: raw.name,
      result: (raw.status === 'completed' && raw.conclusion) || 'pending',
      url: raw.html_url ?? raw.details_url ?? undefined,
      summary: raw.output.title ?? undefined,
      run: {
        id: Number(raw.id),
        annotations: raw.output.annotations_count,
        startedAt: raw.started_at ?? undefined,
        completedAt: raw.completed_at ?? undefined,
      },
    }));
  }

  /** The latest status of each context. The combined `state` is no use: it is `pending` when there are none. */
  async statuses(ref: string): Promise<Job[]> {
    const jobs: Job[] = [];
    for (let page = 1; ; page++) {
      const { data } = await this.rest.repos.getCombinedStatusForRef({ ...this.at, ref, per_page: PAGE, page });
      for (const { context, state, target_url, description } of data.statuses) {
        jobs.push({ name: context, result: state, url: target_url ?? undefined, summary: description ?? undefined });
      }
      if (data.statuses.length < PAGE) return jobs;
    }
  }

  /** A run's annotations, failures first: a runner's deprecation warnings often come before them. */
  async annotations(check_run_id: number): Promise<Remark[]> {
    const { data } = await this.rest.checks.listAnnotations({ ...this.at, check_run_id, per_page: PAGE });
    const failures = data.filter((raw) => raw.annotation_level === 'failure');
    return (failures.length > 0 ? failures : data).map((raw) => ({
      path: raw.path,
      line: raw.start_line,
      text: raw.message ?? raw.title ?? '',
    }));
  }

  /** Whether `commit` was made on top of `base`. */
  async isAhead(commit: string, base: string): Promise<boolean> {
    const query = { ...this.at, basehead: `${base}...${commit}`, per_page: 1 };
    return (await orNothing(this.rest.repos.compareCommitsWithBasehead(query)))?.data.status === 'ahead';
  }

  async setStatus(sha: string, status: CommitStatus): Promise<void> {
    await this.rest.repos.createCommitStatus({ ...this.at, sha, ...status });
  }

  async workflowState(workflow_id: string): Promise<string | undefined> {
    return (await orNothing(this.rest.actions.getWorkflow({ ...this.at, workflow_id })))?.data.state;
  }

  async dispatch(workflow_id: string, ref: string): Promise<void> {
    await this.rest.actions.createWorkflowDispatch({ ...this.at, workflow_id, ref });
  }
}
