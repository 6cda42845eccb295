import { lstatSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Repo } from '../../git/repo.ts';
import { replaceFile } from '../../system/files.ts';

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
