import type { ForgeName } from '../../core/forge.ts';
import type { Access } from '../../core/gate/authority.ts';
import type {
  CiJob,
  Comment,
  CommitStatus,
  Issue,
  IssueEvent,
  MergeOutcome,
  PullDetail,
  PullSummary,
  QueueReading,
} from './model.ts';

/**
 * One repository on a forge, as the sync sees it. A forge leaves out the optional parts that it lacks. Each method
 * throws a `LoopxError` whose fault is the forge. test/forge/contract.js holds what every adapter must do.
 */
export interface Repository {
  readonly forge: ForgeName;
  /** `OWNER/REPO`. */
  readonly name: string;
  readonly owner: string;
  /** The most that `pulls` gives. With fewer, there are no others. */
  readonly pageSize: number;
  /** Whether a pull request ends by itself once a push has put its head on its base. */
  readonly noticesPushedMerges: boolean;

  /** The token's user. The token of a workflow or an app has none. */
  user(): Promise<string | undefined>;
  /** Nothing, for a login that is no person's, or that cannot see the repository. */
  access(login: string): Promise<Access | undefined>;
  isPublic(): Promise<boolean>;
  /** The text of a file on the default branch. */
  file(path: string): Promise<string | undefined>;

  /** An issue or a pull request. Nothing, for one that never was, or was deleted or transferred. */
  issue(number: number): Promise<Issue | undefined>;
  /** The open issues of these logins. There may be others among them. */
  issuesOpenedBy(logins: string[]): Promise<Issue[]>;
  /** All open issues with a label. */
  labelledIssues(label: string): Promise<Issue[]>;
  /** What happened to an issue, oldest first. */
  events(number: number): Promise<IssueEvent[]>;
  /** Whether an issue's title or body may have changed since a time. */
  editedSince(issue: Issue, time: string): Promise<boolean>;
  createIssue(title: string, body: string): Promise<Issue>;
  editIssue(number: number, change: { body?: string; state?: 'closed' }): Promise<void>;
  addLabel(number: number, label: string): Promise<void>;
  removeLabel(number: number, label: string): Promise<void>;
  subIssues?(number: number): Promise<Issue[]>;
  /** The issues that block a sub-issue. */
  blockers?(number: number): Promise<Issue[]>;

  /** The newest comments on all issues and pull requests: at least `pageSize`, if there are that many. */
  latestComments(): Promise<Comment[]>;
  /** A thread's comments, oldest first. `known`, its newest ones, and `total` may spare requests. */
  comments(number: number, known?: Comment[], total?: number): Promise<Comment[]>;
  comment(id: number): Promise<Comment | undefined>;
  /** Whether a text that was typed in a review has changed since. */
  isEditedInReview(comment: Comment): Promise<boolean>;
  createComment(number: number, body: string): Promise<Comment>;
  editComment(id: number, body: string): Promise<void>;
  deleteComment(id: number): Promise<void>;

  /** Pull requests in any state, the last changed first. */
  pulls(filter?: { base?: string }): Promise<PullSummary[]>;
  /** The pull requests of these branches of the repository itself: all open ones, and perhaps others. */
  pullsFrom(branches: string[], base?: string): Promise<PullSummary[]>;
  /** With `mergeability`, it waits a little while the forge works out whether there is a conflict. */
  pull(number: number, options?: { mergeability?: boolean }): Promise<PullDetail | undefined>;
  /** The commit that a merge put on the base branch. */
  mergeCommit(pull: PullSummary): Promise<string | undefined>;
  createPull(pull: { title: string; body: string; head: string; base: string }): Promise<PullSummary>;
  editPull(number: number, change: { body: string }): Promise<void>;
  /** Merges a pull request, provided that its head is still `commit`. No rule is bypassed. */
  merge(number: number, commit: string): Promise<MergeOutcome>;
  /** Whether `commit` was made on top of `base`. */
  isAhead(commit: string, base: string): Promise<boolean>;

  /** All that CI has reported on a commit. */
  jobsOn(commit: string, options: { isMerge: boolean }): Promise<CiJob[]>;
  /** The latest status of each context. */
  statuses(commit: string): Promise<CiJob[]>;
  setStatus(commit: string, status: CommitStatus): Promise<void>;
  /** The page that shows a pull request's CI. */
  ciUrl(pull: PullSummary): string;
  /** A few lines, from a failed job's log or annotations, that say why it failed. */
  failureLines?(job: CiJob): Promise<string[]>;
  /** What the merge queue has done with a pull request whose `jobs` have passed. */
  mergeQueue?(pull: PullDetail, jobs: CiJob[]): Promise<QueueReading>;
}
