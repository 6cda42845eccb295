import { EXIT, LoopxError } from '../../../core/errors.ts';
import type { Access } from '../../../core/gate/authority.ts';
import { unlessNotFound } from '../../port/failures.ts';
import type {
  Comment,
  CommitStatus,
  Issue,
  IssueEvent,
  PullDetail,
  PullSummary,
  ReviewRemark,
} from '../../port/model.ts';
import { PAGE } from './client.ts';
import { toComment, toEvent, toIssue, toPull, toReview, toReviewRemark } from './convert.ts';
import { type Answer, ifAllowed, Requests } from './requests.ts';

type RawIssues = Answer<'GET /repos/{owner}/{repo}/issues'>;

/** One repository's people, issues, comments and pull requests. repository.ts adds the rest of the port. */
export class GitHub extends Requests {
  private login?: { name?: string };
  private knownDefaultBranch?: string;
  private readonly mergeCommits = new Map<number, string>();
  private readonly toIssues = (page: RawIssues) => page.map((raw) => toIssue(raw, this.name));

  /** The token's user. The token of a workflow or an app has none. */
  async user(): Promise<string | undefined> {
    try {
      this.login ??= { name: (await this.request('GET /user')).login };
    } catch (error) {
      if ((error as { code?: string }).code !== 'github_forbidden') throw error;
      this.login = {};
    }
    return this.login.name;
  }

  async repository() {
    const raw = await this.request('GET /repos/{owner}/{repo}');
    const allowed = { merge: raw.allow_merge_commit, squash: raw.allow_squash_merge, rebase: raw.allow_rebase_merge };
    return {
      defaultBranch: raw.default_branch,
      canPush: raw.permissions?.push,
      hasIssues: raw.has_issues,
      isPrivate: raw.private,
      // Only a token that may write is shown these settings.
      mergeMethods: (['merge', 'squash', 'rebase'] as const).filter((method) => allowed[method] !== false),
    };
  }

  /** Asked for once, since a runner wakes the workflow many times. */
  async defaultBranch(): Promise<string> {
    this.knownDefaultBranch ??= (await this.repository()).defaultBranch;
    return this.knownDefaultBranch;
  }

  /** The rules of the rulesets that cover a branch, even one that does not exist yet. Branch protection is not among them. */
  async rules(branch: string) {
    const route = 'GET /repos/{owner}/{repo}/rules/branches/{branch}';
    return (await ifAllowed(this.list(route, { branch }, (page) => page))) ?? [];
  }

  /** Nothing, for a login that cannot see the repository. */
  async access(username: string): Promise<Access | undefined> {
    const found = await unlessNotFound(
      this.request('GET /repos/{owner}/{repo}/collaborators/{username}/permission', { username }),
    );
    if (!found || found.permission === 'none') return undefined;
    if (found.permission !== 'write') return found.permission === 'admin' ? 'admin' : 'read';
    // `permission` says `write` for a maintainer. A custom role has a name of its own, and shows its base in the flags.
    return found.role_name === 'maintain' || found.user?.permissions?.maintain ? 'maintain' : 'write';
  }

  async role(username: string): Promise<Access> {
    return (await this.access(username)) ?? 'read';
  }

  /** The text of a file on the default branch. */
  async file(path: string): Promise<string | undefined> {
    const found = await unlessNotFound(this.request('GET /repos/{owner}/{repo}/contents/{path}', { path }));
    return found && 'content' in found ? Buffer.from(found.content ?? '', 'base64').toString() : undefined;
  }

  /** Nothing, for one that never was, or was deleted or transferred. */
  async issue(issue_number: number): Promise<Issue | undefined> {
    const raw = await unlessNotFound(this.request('GET /repos/{owner}/{repo}/issues/{issue_number}', { issue_number }));
    const issue = raw && toIssue(raw, this.name);
    return issue?.elsewhere ? undefined : issue;
  }

  /** One page of open issues and pull requests, newest first. */
  async openIssues(creator?: string): Promise<Issue[]> {
    return this.toIssues(
      await this.request('GET /repos/{owner}/{repo}/issues', { state: 'open', creator, per_page: PAGE }),
    );
  }

  /** All open issues with a label. */
  async labelledIssues(labels: string): Promise<Issue[]> {
    const all = await this.list('GET /repos/{owner}/{repo}/issues', { state: 'open', labels }, this.toIssues);
    return all.filter(({ isPull }) => !isPull);
  }

  async subIssues(issue_number: number): Promise<Issue[]> {
    const route = 'GET /repos/{owner}/{repo}/issues/{issue_number}/sub_issues';
    return (await unlessNotFound(this.list(route, { issue_number }, this.toIssues))) ?? [];
  }

  async blockers(issue_number: number): Promise<Issue[]> {
    const route = 'GET /repos/{owner}/{repo}/issues/{issue_number}/dependencies/blocked_by';
    return (await unlessNotFound(this.list(route, { issue_number }, this.toIssues))) ?? [];
  }

  /** What happened to an issue or a pull request, oldest first. */
  async events(issue_number: number): Promise<IssueEvent[]> {
    const route = 'GET /repos/{owner}/{repo}/issues/{issue_number}/events';
    const all = await unlessNotFound(this.list(route, { issue_number }, (page) => page.map(toEvent)));
    return (all ?? []).sort((a, b) => a.id - b.id);
  }

  /** When the text of an issue or a review was last edited. Only the GraphQL API tells. */
  async lastEdited(node: string): Promise<string | undefined> {
    const query = 'query($node: ID!) { node(id: $node) { ... on Comment { lastEditedAt } } }';
    type Found = { node: { lastEditedAt: string | null } | null };
    const found = await this.octokit.graphql<Found>(query, { node }).catch((error: unknown) => {
      if (error instanceof LoopxError) throw error;
    });
    if (found?.node) return found.node.lastEditedAt ?? undefined;
    throw new LoopxError('github_failed', 'GitHub did not say whether a text was edited.', { exit: EXIT.unreachable });
  }

  async createIssue(title: string, body: string): Promise<Issue> {
    return toIssue(await this.request('POST /repos/{owner}/{repo}/issues', { title, body }), this.name);
  }

  async editIssue(issue_number: number, change: { body?: string; state?: 'closed' }): Promise<void> {
    await this.request('PATCH /repos/{owner}/{repo}/issues/{issue_number}', { issue_number, ...change });
  }

  async addLabel(issue_number: number, name: string): Promise<void> {
    await this.request('POST /repos/{owner}/{repo}/issues/{issue_number}/labels', { issue_number, labels: [name] });
  }

  async removeLabel(issue_number: number, name: string): Promise<void> {
    const route = 'DELETE /repos/{owner}/{repo}/issues/{issue_number}/labels/{name}';
    await unlessNotFound(this.request(route, { issue_number, name }));
  }

  /** The newest page of comments on all issues and pull requests. */
  async latestComments(): Promise<Comment[]> {
    const query = { sort: 'created', direction: 'desc', per_page: PAGE } as const;
    return (await this.request('GET /repos/{owner}/{repo}/issues/comments', query)).map(toComment);
  }

  /** A thread's comments, oldest first. Paging stops on reaching `known`, the newest ones, if the caller has them. */
  async comments(issue_number: number, known: Comment[] = [], total = Infinity): Promise<Comment[]> {
    const found = new Map(known.map((comment) => [comment.id, comment]));
    const route = 'GET /repos/{owner}/{repo}/issues/{issue_number}/comments';
    for await (const page of found.size === total ? [] : this.pages(route, { issue_number })) {
      const reached = page.some((raw) => found.has(Number(raw.id)));
      for (const comment of page.map(toComment)) found.set(comment.id, comment);
      if (reached && found.size >= total) break;
    }
    return [...found.values()].sort((a, b) => a.id - b.id);
  }

  async comment(comment_id: number): Promise<Comment | undefined> {
    const raw = await unlessNotFound(
      this.request('GET /repos/{owner}/{repo}/issues/comments/{comment_id}', { comment_id }),
    );
    return raw && toComment(raw);
  }

  async createComment(issue_number: number, body: string): Promise<Comment> {
    const route = 'POST /repos/{owner}/{repo}/issues/{issue_number}/comments';
    return toComment(await this.request(route, { issue_number, body }));
  }

  async editComment(comment_id: number, body: string): Promise<void> {
    await this.request('PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}', { comment_id, body });
  }

  async deleteComment(comment_id: number): Promise<void> {
    await unlessNotFound(this.request('DELETE /repos/{owner}/{repo}/issues/comments/{comment_id}', { comment_id }));
  }

  /** One page of pull requests in any state, the last changed first. */
  async pulls(filter: { branch?: string; base?: string } = {}): Promise<PullSummary[]> {
    const { owner } = this.at;
    const head = filter.branch && `${owner}:${filter.branch}`;
    const order = { state: 'all', sort: 'updated', direction: 'desc', per_page: PAGE } as const;
    const page = await this.request('GET /repos/{owner}/{repo}/pulls', { ...order, head, base: filter.base });
    return head && this.at.owner !== owner ? this.pulls(filter) : page.map(toPull);
  }

  /** With `mergeability`, it asks again while GitHub is still working out whether there is a conflict. */
  async pull(pull_number: number, { mergeability = false } = {}): Promise<PullDetail | undefined> {
    const ask = () => unlessNotFound(this.request('GET /repos/{owner}/{repo}/pulls/{pull_number}', { pull_number }));
    let raw = await ask();
    for (const seconds of mergeability ? [1, 2, 4] : []) {
      if (raw?.state !== 'open' || raw.mergeable !== null) break;
      await this.pause(seconds);
      raw = await ask();
    }
    if (!raw) return undefined;
    const route = 'GET /repos/{owner}/{repo}/pulls/{pull_number}/reviews';
    const isOpen = raw.state === 'open';
    return {
      ...toPull(raw),
      comments: raw.comments,
      conflict: raw.mergeable === null ? undefined : !raw.mergeable,
      reviews: isOpen ? await this.list(route, { pull_number }, (page) => page.map(toReview)) : [],
      remarks: isOpen && raw.review_comments !== 0 ? await this.reviewRemarks(pull_number) : [],
    };
  }

  /** The list for one review gives positions in the diff; only the list for the whole PR gives lines. */
  private reviewRemarks(pull_number: number): Promise<ReviewRemark[]> {
    const route = 'GET /repos/{owner}/{repo}/pulls/{pull_number}/comments';
    return this.list(route, { pull_number }, (page) => page.map(toReviewRemark));
  }

  /** The commit that a merge put on the base branch. Its event may show a moment later than the merge. */
  async mergeCommit({ number, state, mergeCommit }: PullSummary): Promise<string | undefined> {
    if (state !== 'merged' || mergeCommit) return mergeCommit;
    for (const seconds of [0, 1, 3]) {
      if (this.mergeCommits.has(number)) break;
      await this.pause(seconds);
      const commit = (await this.events(number)).find(({ kind }) => kind === 'merged')?.commit;
      if (commit) this.mergeCommits.set(number, commit);
    }
    return this.mergeCommits.get(number);
  }

  async createPull(pull: { title: string; body: string; head: string; base: string }): Promise<PullSummary> {
    return toPull(await this.request('POST /repos/{owner}/{repo}/pulls', pull));
  }

  async editPull(pull_number: number, change: { body: string }): Promise<void> {
    await this.request('PATCH /repos/{owner}/{repo}/pulls/{pull_number}', { pull_number, ...change });
  }

  /** Whether `commit` was made on top of `base`. */
  async isAhead(commit: string, base: string): Promise<boolean> {
    const query = { basehead: `${base}...${commit}`, per_page: 1 };
    return (
      (await unlessNotFound(this.request('GET /repos/{owner}/{repo}/compare/{basehead}', query)))?.status === 'ahead'
    );
  }

  async setStatus(sha: string, status: CommitStatus): Promise<void> {
    await this.request('POST /repos/{owner}/{repo}/statuses/{sha}', { sha, ...status });
  }

  async workflowState(workflow_id: string): Promise<string | undefined> {
    const route = 'GET /repos/{owner}/{repo}/actions/workflows/{workflow_id}';
    return (await unlessNotFound(this.request(route, { workflow_id })))?.state;
  }

  async dispatch(workflow_id: string, ref: string): Promise<void> {
    await this.request('POST /repos/{owner}/{repo}/actions/workflows/{workflow_id}/dispatches', { workflow_id, ref });
  }
}
