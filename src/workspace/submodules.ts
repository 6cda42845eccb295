/** The submodules of a tree. Their repositories lie in loopx's own git directory, beside the tree. */

import { existsSync, lstatSync, readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathsIn } from '../git/changes.ts';
import type { Git } from '../git/git.ts';
import type { Repo } from '../git/repo.ts';
import { statsOf } from '../system/files.ts';
import { isWithin } from '../system/paths.ts';
import { filesUnder } from './walk.ts';

const isFile = (path: string) => !!statsOf(path, lstatSync)?.isFile();

/** The values of one setting of all submodules. `source` names a `.gitmodules`, as flags of `git config`. */
async function valuesIn(git: Git, source: string[], setting: string): Promise<string[]> {
  const list = ['config', '-z', '--no-includes', ...source, '--get-regexp', `^submodule\\..*\\.${setting}$`];
  return pathsIn(await git.maybe(list)).map((entry) => entry.slice(entry.indexOf('\n') + 1));
}

/** The paths that `.gitmodules` names. */
export async function submodulePaths(git: Git): Promise<string[]> {
  const file = join(git.cwd, '.gitmodules');
  return isFile(file) ? valuesIn(git, ['--file', file], 'path') : [];
}

/** The addresses that the `.gitmodules` of a work tree names, and that of none of these commits. */
export async function newSubmoduleAddresses(git: Git, commits: string[]): Promise<string[]> {
  const file = join(git.cwd, '.gitmodules');
  if (!isFile(file)) return [];
  const known = await Promise.all(commits.map((commit) => valuesIn(git, ['--blob', `${commit}:.gitmodules`], 'url')));
  return (await valuesIn(git, ['--file', file], 'url')).filter((url) => !known.flat().includes(url));
}

/** Removes each `.git` in a submodule that is not our own link, since git would run that repository's filters. */
export async function removeForeignRepositories({ git, gitDir }: Repo) {
  const inspect = (folder: string) => {
    const link = join(git.cwd, folder, '.git');
    const target = isFile(link) && /^gitdir: (.+)/.exec(readFileSync(link, 'utf8'))?.[1];
    if (!target || !isWithin(gitDir, resolve(git.cwd, folder, target))) rmSync(link, { recursive: true, force: true });
    return false;
  };
  if (!existsSync(join(git.cwd, '.gitmodules'))) return;
  for (const entry of pathsIn(await git.text(['ls-files', '-z', '--stage'])))
    if (entry.startsWith('160000 ')) Array.from(filesUnder(git.cwd, entry.slice(entry.indexOf('\t') + 1), inspect));
}

/** Checks the submodules out, which may need the user's credentials. `withKeys` is a git that has them. */
export async function updateSubmodules({ git, gitDir }: Repo, withKeys: Git) {
  // With `--init`, their addresses would be written to the config that all trees share.
  const fetching = withKeys.at(git.cwd, ['submodule.active=.']).withGitDir(gitDir);
  await fetching.text(['submodule', 'update', '--recursive', '--force', '--checkout']);
  await fetching.text(['submodule', 'foreach', '--quiet', '--recursive', 'git clean -ffdxq']);
}
