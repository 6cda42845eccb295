/** What loopx reads from GitHub, cut down to the fields that its rules use. */

/** The most that one request lists. */
export const PAGE = 100;

export interface Comment {
  id: number;
  /** The number of its issue or pull request. */
  thread: number;
  author: string;
  bot: boolean;
  body: string;
  url: string;
  at: string;
  edited: boolean;
}

export interface Issue {
  number: number;
  title: string;
  body: string;
  author: string;
  url: string;
  open: boolean;
  locked: boolean;
  isPull: boolean;
  labels: string[];
  /** How many comments it has. */
  comments: number;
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
}

export interface PullDetail extends PullSummary {
  comments: number;
  /** Unknown while GitHub is still computing it. */
  conflict?: boolean;
}

/** A check run or a commit status. */
export interface Job {
  name: string;
  /** GitHub's conclusion or state; `pending` until there is one. */
  result: string;
  url?: string;
  summary?: string;
  /** Set for a check run. */
  run?: { id: number; annotations: number; startedAt?: string; completedAt?: string };
}

export interface Review {
  id: number;
  author: string;
  bot: boolean;
  state: string;
  commit: string;
  body: string;
  url: string;
}

/** A CI annotation or a review comment: text about a place in the code. */
export interface Remark {
  path: string;
  line?: number;
  text: string;
}

export interface CommitStatus {
  state: 'success' | 'failure';
  context: string;
  description: string;
}
