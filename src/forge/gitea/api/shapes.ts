/** The fields of Gitea's answers that loopx reads. Forgejo's have the same names. */

export interface RawUser {
  id: number;
  login: string;
}

export interface RawLabel {
  id: number;
  name: string;
}

export interface RawRepository {
  full_name: string;
  default_branch: string;
  default_merge_style: string;
  private: boolean;
  empty: boolean;
  has_pull_requests: boolean;
  /** Unset where issues are off, or kept elsewhere. */
  internal_tracker?: object;
  permissions?: { admin: boolean; push: boolean };
}

export interface Authored {
  id: number;
  user: RawUser | null;
  /** Set for what a migration has brought from another site. */
  original_author?: string;
  body: string;
  html_url: string;
  created_at: string;
  updated_at: string;
}

export interface RawIssue extends Authored {
  number: number;
  title: string;
  state: 'open' | 'closed';
  is_locked: boolean;
  labels: RawLabel[] | null;
  comments: number;
  pull_request: object | null;
}

export interface RawEvent extends Authored {
  type: string;
  label: RawLabel | null;
}

interface RawBranch {
  /** The branch's name, or `refs/pull/N/head` where there is no such branch. */
  ref: string;
  label: string;
  sha: string;
  repo_id: number;
  repo: RawRepository | null;
}

export interface RawPull extends Omit<RawIssue, 'pull_request'> {
  head: RawBranch;
  base: RawBranch;
  draft?: boolean;
  /** Also false for a draft, and while the server is still working it out. */
  mergeable: boolean;
  merged: boolean;
  merge_base: string;
  merge_commit_sha: string | null;
  closed_at: string | null;
  /** Forgejo gives 1 for a pull request that was made by a push to `refs/for/`. */
  flow?: number;
}

export interface RawReview extends Omit<Authored, 'created_at'> {
  state: string;
  dismissed: boolean;
  commit_id: string;
  comments_count: number;
  submitted_at: string;
}

export interface RawRemark extends Authored {
  path: string;
  /** The line in the new text, or 0 for a remark on the old. */
  position: number;
  original_position: number;
}

export interface RawStatus {
  id: number;
  context: string;
  status: string;
  description: string;
  target_url: string;
  created_at: string;
}
