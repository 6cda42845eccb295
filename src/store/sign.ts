import { type Git, gitMessage } from '../git/git.ts';

/** A commit that was written unsigned, with what is needed to write it again. */
export interface Unsigned {
  id: string;
  message: string;
  name: string;
  email: string;
  /** In git's raw form. */
  date: string;
}

/**
 * Writes a line of commits again, signed as `git commit -S` would sign them. The first is on `parents`. Returns the new
 * ids or, if one cannot be signed, git's message.
 */
export function signedCopies(git: Git, parents: string[], commits: Unsigned[]): string[] | { failure: string } {
  const ids: string[] = [];
  for (const { id, message, name, email, date } of commits) {
    const env = Object.fromEntries(
      ['AUTHOR', 'COMMITTER'].flatMap((role) => [
        [`GIT_${role}_NAME`, name],
        [`GIT_${role}_EMAIL`, email],
        [`GIT_${role}_DATE`, `@${date}`],
      ]),
    );
    const on = (ids.length > 0 ? ids.slice(-1) : parents).flatMap((parent) => ['-p', parent]);
    const result = git.runSync(['commit-tree', '-S', ...on, `${id}^{tree}`], { input: message, env, network: true });
    if (!result.ok)
      return { failure: result.timedOut ? 'the signing program did not answer' : gitMessage(result.stderr) };
    ids.push(result.stdout.toString().trim());
  }
  return ids;
}

export const notSigned = (failure: string) =>
  `commit.gpgSign is set, but the commit could not be signed, and was made without a signature: ${failure}`;
