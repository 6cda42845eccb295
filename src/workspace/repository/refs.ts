/** The refs with which the repository of a tree starts, for tests and builds that call `git describe` or the like. */

import type { Git } from '../../git/git.ts';

/** Where the private clone keeps the user's remote-tracking branches, so that none passes for what it has seen itself. */
export const USER_REMOTES = 'refs/user-remotes/';

/** Asking for each object's type makes git fail on a ref whose object is missing. */
export const LIST_REFS = ['for-each-ref', '--format=%(objecttype) %(objectname) %(refname)'];

/**
 * The user's branches, tags and remote-tracking branches as the text of `packed-refs`. `listing` is what `LIST_REFS`
 * printed, in a repository that keeps the last of these under `remotes`.
 */
export function packedRefs(listing: string, remotes: string): string {
  const lines = listing.matchAll(new RegExp(`^\\w+ (\\w+ (?:refs/tags/|refs/heads/(?!loopx/)|${remotes}).*\\n)`, 'gm'));
  return [...lines].map(([, line = '']) => line.replace(` ${remotes}`, ' refs/remotes/')).join('');
}

/** The same for any work tree. One whose git directory lies apart belongs to the private clone. */
export async function refsSeenFrom(git: Git): Promise<string> {
  const { stdout } = await git.run(LIST_REFS);
  return packedRefs(stdout.toString(), git.hasGitDirApart ? USER_REMOTES : 'refs/remotes/');
}
