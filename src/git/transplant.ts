/** Moving a commit's own change to another place in history, without the commits that it was made on. */

import type { Git } from './git.ts';
import { commitTree, type MergeResult, mergeTrees } from './merge.ts';
import type { Repo } from './repo.ts';
import { authorVariables } from './settings.ts';

/** What a cherry-pick of `commit` onto `onto` would give. No ref moves. */
export async function transplant(git: Git, commit: string, onto: string): Promise<MergeResult> {
  // Before 2.40, git finds the base of a merge only by itself. So `onto` is given the same parent.
  const env = authorVariables({ name: 'loopx', email: 'loopx@invalid' });
  const sibling = await git.text(['commit-tree', '--no-gpg-sign', '-p', `${commit}^`, `${onto}^{tree}`], {
    env,
    input: '',
  });
  return mergeTrees(git, sibling, commit);
}

/** Makes these commits anew on `onto`, oldest first, with their messages and authors. It stops at the first conflict. */
export async function replay(
  repo: Repo,
  commits: string[],
  onto: string,
): Promise<{ last: string; conflicts: string[] }> {
  let last = onto;
  for (const commit of commits) {
    const { tree, conflicts } = await transplant(repo.git, commit, last);
    if (conflicts.length) return { last, conflicts };
    const shown = await repo.git.text(['log', '-1', '--no-show-signature', '--format=%an%x00%ae%x00%aI%x00%B', commit]);
    const [name, email, date, message] = shown.split('\0');
    const env = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: date };
    last = await commitTree(repo, { tree, parents: [last], message: `${message}\n`, env });
  }
  return { last, conflicts: [] };
}
