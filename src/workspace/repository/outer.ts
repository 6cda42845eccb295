/**
 * The git directory through which loopx itself reads and writes a tree. It lies beside the tree, where nothing that
 * runs inside can write. It has its own HEAD and index, and shares the rest with the private clone, which keeps no
 * record of it.
 */

import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Repo } from '../../git/repo.ts';
import { statsOf } from '../../system/files.ts';
import type { PrivateClone } from '../clone/private-clone.ts';
import { PLAIN_SETTINGS } from '../write-files.ts';

/** Whatever the user prefers, a conflict has only the markers that agents expect, and no earlier resolution. */
const PLAIN_MERGES = ['merge.conflictStyle=merge', 'rerere.enabled=false'];

/** Its git is told both folders, and so never looks for a repository in the tree or above it. */
export function outerRepository({ repo }: PrivateClone, top: string): Repo {
  const gitDir = `${top}.git`;
  const git = repo.git.at(top, [...PLAIN_SETTINGS, ...PLAIN_MERGES, 'core.safecrlf=false']).withGitDir(gitDir);
  return { ...repo, top, gitDir, git };
}

export function makeOuterRepository({ git, gitDir, commonDir }: Repo) {
  for (const folder of [git.cwd, gitDir]) mkdirSync(folder, { recursive: true });
  writeFileSync(join(gitDir, 'commondir'), `${commonDir}\n`);
}

export const isIntact = ({ git, gitDir }: Repo) =>
  !!statsOf(git.cwd, lstatSync)?.isDirectory() &&
  ['commondir', 'HEAD', 'index'].every((name) => existsSync(join(gitDir, name)));

/** Also forgets a merge, and the locks that a killed git has left. */
export function moveHead({ gitDir }: Repo, commit: string) {
  for (const name of readdirSync(gitDir))
    if (/\.lock$|^MERGE_|^AUTO_MERGE$/.test(name)) rmSync(join(gitDir, name), { force: true });
  writeFileSync(join(gitDir, 'HEAD'), `${commit}\n`);
}

/** The commit that is being merged, if one is. */
export function mergeHeadOf({ gitDir }: Repo): string | undefined {
  const file = join(gitDir, 'MERGE_HEAD');
  return existsSync(file) ? readFileSync(file, 'utf8').trim() : undefined;
}
