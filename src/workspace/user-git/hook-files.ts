/** Where the hooks of a repository are, and how the user's get into a tree of ours. */

import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { pathsIn } from '../../git/changes.ts';
import type { Repo } from '../../git/repo.ts';
import { statsOf } from '../../system/files.ts';
import { isWithin } from '../../system/paths.ts';

/** The hooks that loopx runs. The others cannot refuse anything, or are about acts that it never does. */
const HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'pre-push'] as const;
export type Hook = (typeof HOOKS)[number];

const OTHER_HOOKS = /^(post-[\w-]+|reference-transaction|pre-auto-gc|fsmonitor-watchman|.*\.sample)$/;
const MOST_FILES = 1000;

function isExecutable(file: string): boolean {
  const stats = statsOf(file);
  return !!stats?.isFile() && (process.platform === 'win32' || (stats.mode & 0o111) !== 0);
}

/** Husky has a stub for every hook in a folder named `_`, and the project's own scripts beside that. */
const scriptsOf = (folder: string) => (basename(folder) === '_' ? dirname(folder) : folder);

/** loopx uploads to Git LFS itself, so the hook that does nothing else need not run. */
const ONLY_UPLOADS = /^#!.*\ncommand -v git-lfs .*\ngit lfs pre-push "\$@"\s*$/;
const onlyUploads = (file: string) =>
  (statsOf(file)?.size ?? 0) < 1000 && ONLY_UPLOADS.test(readFileSync(file, 'utf8'));

const hooksIn = (folder: string): Hook[] =>
  HOOKS.filter(
    (name) =>
      isExecutable(join(folder, name)) && statsOf(join(scriptsOf(folder), name)) && !onlyUploads(join(folder, name)),
  );

function hookFolderOfTree(top: string): string {
  const config = join(top, '.git', 'config');
  const text = statsOf(config, lstatSync)?.isFile() ? readFileSync(config, 'utf8') : '';
  const path = [...text.matchAll(/^\s*hookspath\s*=\s*"?(.*?)"?\s*$/gim)].at(-1)?.[1];
  return resolve(top, path ?? '.git/hooks');
}

/** The hooks that git would run in a tree of ours. */
export const hooksOfTree = (top: string) => hooksIn(hookFolderOfTree(top));

/** The folder that holds them, with the scripts that they start. */
export const hookScriptsOfTree = (top: string) => scriptsOf(hookFolderOfTree(top));

export interface UserHooks {
  /** The hooks that the user's clone has, and those that `setup` has been seen to install. */
  names: Set<Hook>;
  /** The value of `core.hooksPath` in a tree, if it needs one. */
  path?: string;
  /** Files for the tree's `.git` folder. */
  files: Map<string, Buffer>;
  /** Where the hooks are files of the project: their folder, and those in it that no commit holds. */
  inProject?: { folder: string; untracked: string[] };
}

/** The hooks with whatever lies beside them, which they may call. Links are followed, since they would lead nowhere. */
function filesIn(folder: string): Map<string, Buffer> {
  const isUsed = (name: string) =>
    !OTHER_HOOKS.test(name) && (!HOOKS.includes(name as Hook) || isExecutable(join(folder, name)));
  const [queue, files] = [readdirSync(folder).filter(isUsed), new Map<string, Buffer>()];
  for (const path of queue) {
    const stats = statsOf(join(folder, path));
    if (stats?.isFile()) files.set(`hooks/${path}`, readFileSync(join(folder, path)));
    if (stats?.isDirectory() && basename(path) !== '.git' && queue.length < MOST_FILES)
      queue.push(...readdirSync(join(folder, path)).map((name) => `${path}/${name}`));
  }
  return files;
}

/** `configured` is the user's `core.hooksPath` as an absolute path. */
export async function readUserHooks({ git, top, commonDir }: Repo, configured: string | undefined): Promise<UserHooks> {
  const folder = configured ?? join(commonDir, 'hooks');
  const names = new Set(hooksIn(folder));
  const isInProject = top && folder !== top && isWithin(top, folder) && !isWithin(commonDir, folder);
  if (!isInProject) {
    const files = names.size > 0 ? filesIn(folder) : new Map();
    return { names, files, path: configured && '.git/hooks' };
  }
  const fromTop = (path: string) => relative(top, path).replaceAll(sep, '/');
  const scripts = fromTop(scriptsOf(folder)) || fromTop(folder);
  const untracked = pathsIn(await git.text(['ls-files', '-z', '--others', '--', `:(literal)${scripts}`]));
  return { names, files: new Map(), path: fromTop(folder), inProject: { folder: scripts, untracked } };
}
