/** How a work tree gets its repository: it is linked to the private clone, and shares its objects, refs and config. */

import { lstatSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Git } from '../../git/git.ts';
import { openRepo, type Repo } from '../../git/repo.ts';
import { replaceFile } from '../../system/files.ts';
import { oneAtATime } from '../../system/one-at-a-time.ts';

/** Git reads the records of all work trees while it adds one, so two are never added at once. */
const adding = oneAtATime();

/** Adds a work tree whose HEAD is a commit, and that has no files yet. */
export async function addLinkedTree({ git }: Repo, top: string, commit: string): Promise<Repo> {
  const add = ['worktree', 'add', '--force', '--force', '--detach', '--no-checkout', '--quiet', top, commit];
  await adding(() => git.text(add));
  return openRepo(git.at(top));
}

/** Has git forget the work trees whose folders are gone. */
export const pruneLinkedTrees = (git: Git, gitDir: string) =>
  adding(() => git.run([`--git-dir=${gitDir}`, 'worktree', 'prune']));

/**
 * Puts back the `.git` file of a work tree, which an agent or a project generator may have removed or made a repository
 * of its own. Without it, git would stage the work in a repository further up, such as one in the user's home folder.
 */
export function restoreGitLink({ top, gitDir }: Repo) {
  const link = join(top as string, '.git');
  if (lstatSync(link, { throwIfNoEntry: false })?.isFile()) return;
  rmSync(link, { recursive: true, force: true });
  replaceFile(link, `gitdir: ${gitDir}\n`);
}
