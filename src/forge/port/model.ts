/** What loopx reads from a forge, cut down to the fields that its rules use. */

/** Who wrote or did something. */
interface Byline {
  author: string;
  bot: boolean;
}

/** A comment on an issue or a pull request. The text of a review, and a remark in one, count as comments too. */
export interface Comment extends Byline {
  id: number;
  /** Names it among comments of all kinds, whose ids may be equal. */
  ref: string;
  /** Its place in the thread. For an ordinary comment, that is its id. */
  order: number;
  /** The number of its issue or pull request. */
  thread: number;
  body: string;
  url: string;
  at: string;
  edited: boolean;
  /** Set for what was typed in a review. */
  review?: Pick<Review, 'id' | 'commit' | 'node'> & { remarks: Remark[] };
}

export interface Issue extends Byline {
  number: number;
  /** The forge's own id for it. */
  node: string;
  title: string;
  body: string;
  url: string;
  open: boolean;
  locked: boolean;
  isPull: boolean;
  /** It belongs to another repository. */
  elsewhere: boolean;
  labels: string[];
  /** How many comments it has. */
  comments: number;
  updatedAt: string;
  /** The issue of this repository that it is a sub-issue of. */
  parent?: number;
  subIssues: { total: number; closed: number };
  /** How many open issues block it. */
  blockers: number;
}

export interface IssueEvent extends Byline {
  id: number;
  /** The sync knows `labeled`, `unlabeled`, `closed`, `reopened` and `sub_issue_added`. */
  kind: string;
  at: string;
  label?: string;
  commit?: string;
  /** The issue that was made a sub-issue, or ceased to be one. */
  subIssue?: number;
}

export interface PullSummary {
  number: number;
  title: string;
  body: string;
  author: string;
  url: string;
  state: 'open' | 'merged' | 'closed';
  locked: boolean;
  draft: boolean;
  branch: string;
  head: string;
  fork: boolean;
  base: string;
  defaultBranch: string;
  mergeCommit?: string;
  closedAt?: string;
  updatedAt: string;
}

export interface PullDetail extends PullSummary {
  comments: number;
  /** Unknown while the forge is still computing it. */
  conflict?: boolean;
  /** These two are read only while it is open. */
  reviews: Review[];
  remarks: ReviewRemark[];
}

/** A check run or a commit status. */
export interface CiJob {
  name: string;
  /** Such as `success`, `failure`, `skipped` or `cancelled`; `pending` until there is one. */
  result: string;
  url?: string;
  summary?: string;
  /** When it began. */
  at?: string;
  /** Set for a check run. `suite` ties it to a workflow's run. */
  run?: { id: number; suite?: number; hasLog?: boolean; annotations: number; startedAt?: string; completedAt?: string };
}

export interface Review extends Byline {
  id: number;
  node: string;
  /** The sync knows `APPROVED`, `CHANGES_REQUESTED`, `DISMISSED` and `PENDING`. */
  state: string;
  commit: string;
  body: string;
  url: string;
  at: string;
}

/** A CI annotation or a review comment: text about a place in the code. */
export interface Remark {
  path: string;
  line?: number;
  text: string;
}

export interface ReviewRemark extends Remark, Byline {
  id: number;
  node: string;
  review: number;
  /** Unset where the forge tells only when it is asked. */
  edited?: boolean;
  url: string;
  at: string;
}

export interface CommitStatus {
  state: 'success' | 'failure';
  context: string;
  description: string;
}

export type MergeOutcome = { status: 'merged' | 'enqueued' | 'pending' } | { status: 'failed'; why: string };

export interface QueueReading {
  /** The head is in the merge queue, or a person has taken it out again. */
  queue?: 'queued' | 'withdrawn';
  /** The jobs for which the queue turned it away. */
  failed?: CiJob[];
}
