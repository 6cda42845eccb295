/** One branch to create, move or delete on a remote. */
export interface RefUpdate {
  /** The full name, such as `refs/heads/main`. */
  ref: string;
  /** The commit to put there. Unset, the ref is deleted. */
  to?: string;
  /** The commit that it must be at, or `null` if it must not exist yet. Unset, it is overwritten wherever it is. */
  from?: string | null;
}
