/** Writes the files of a git tree into a folder that is no work tree of the repository. */

import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { type FileVersion, filesOf, SUBMODULE_MODE } from '../git/changes.ts';
import type { Git } from '../git/git.ts';
import type { Repo } from '../git/repo.ts';
import { asFlags } from '../git/settings.ts';
import { digest } from '../system/digest.ts';
import type { Env } from '../system/env.ts';
import { isBehindLink } from './walk.ts';

/** The user's settings for their own work tree must not leave files out of this one, or watch it. */
export const PLAIN_SETTINGS = ['sparseCheckout', 'splitIndex', 'fsmonitor', 'untrackedCache', 'ignoreStat'].map(
  (name) => `core.${name}=false`,
);

export const PLAIN_CHECKOUT = asFlags(PLAIN_SETTINGS);

export const ON_ALL_CORES = ['-c', 'checkout.workers=0'];

/** `index` is the file in which git remembers what it wrote, so that the next call writes only the difference. */
export async function writeFiles(git: Git, tree: string, to: { folder: string; index: string; env?: Env }) {
  mkdirSync(to.folder, { recursive: true });
  const env = { ...to.env, GIT_INDEX_FILE: to.index, GIT_WORK_TREE: to.folder };
  const readTree = ['read-tree', '--reset', '-u', '--no-recurse-submodules', tree];
  await git.text([...PLAIN_CHECKOUT, ...ON_ALL_CORES, ...readTree], { env });
}

const copyOf = (path: string, to: { folder: string; index: string }) => ({
  folder: join(to.folder, path),
  index: `${to.index}.${digest(path)}`,
});

/** Where a work tree has its copies of the user's submodules. */
export const submoduleCopiesIn = ({ git, gitDir }: Repo) => ({
  folder: git.cwd,
  index: join(gitDir, 'submodule-index'),
});

/** Whether a file in such a copy has been added, changed or deleted. */
export async function isCopyEdited(source: Git, tree: Repo, path: string): Promise<boolean> {
  const { folder, index } = copyOf(path, submoduleCopiesIn(tree));
  if (!existsSync(index) || !existsSync(folder)) return false;
  const list = [...PLAIN_CHECKOUT, 'ls-files', '--modified', '--others', '--exclude-standard'];
  const env = { GIT_INDEX_FILE: index, GIT_WORK_TREE: folder };
  return !!(await source.at(join(source.cwd, path)).text(list, { env }));
}

/** Copies submodules out of their repositories, at the versions that `files` name. */
export async function writeSubmodules(source: Git, files: FileVersion[], to: { folder: string; index: string }) {
  for (const { path, oid, mode } of files) {
    if (mode !== SUBMODULE_MODE || !existsSync(join(source.cwd, path, '.git'))) continue;
    const git = source.at(join(source.cwd, path));
    const inner = copyOf(path, to);
    if (isBehindLink(to.folder, `${path}/file`)) continue;
    await writeFiles(git, oid, inner);
    await writeSubmodules(git, await filesOf(git, oid), inner);
  }
}
