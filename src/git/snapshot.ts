/** Taking the files of the user's work tree as a commit, and putting changes into it. Their index and HEAD stay as they are. */

import { lstatSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { randomId } from '../core/ids.ts';
import type { Env } from '../system/env.ts';
import { statsOf } from '../system/files.ts';
import { absent, type FileVersion, indexInfo, isAbsent, pathsIn, SUBMODULE_MODE, versionsBefore } from './changes.ts';
import { gitMessage } from './git.ts';
import type { Repo } from './repo.ts';
import { readWorkTree, unstagedFiles, type WorkTreeState } from './worktree.ts';

export interface Snapshot {
  seen: WorkTreeState;
  /** The files, less those that were left out. */
  tree: string;
  /** New files that are too large to store in git. */
  largeFiles: string[];
}

export async function withOwnIndex<T>(
  { home }: Repo,
  work: (env: { GIT_INDEX_FILE: string }) => Promise<T>,
): Promise<T> {
  const env = { GIT_INDEX_FILE: join(home, `index.${randomId('tree', Math.random)}.tmp`) };
  mkdirSync(home, { recursive: true });
  return work(env).finally(() => rmSync(env.GIT_INDEX_FILE, { force: true }));
}

/** A tree with some files replaced, added or removed. */
export async function treeWithVersions(repo: Repo, tree: string, versions: FileVersion[]): Promise<string> {
  if (versions.length === 0) return tree;
  return withOwnIndex(repo, async (env) => {
    await repo.git.text(['read-tree', tree], { env });
    await repo.git.text(['update-index', '-z', '--index-info'], { env, input: indexInfo(versions) });
    return repo.git.text(['write-tree', '--missing-ok'], { env });
  });
}

/**
 * The files as they are now, with every object stored. `isLeftOut` names new files that must not be part of it. Large
 * new files are left out too, unless `storesLargeFiles` is set.
 */
export async function takeSnapshot(
  repo: Repo,
  { isLeftOut, storesLargeFiles }: { isLeftOut?: (path: string) => boolean; storesLargeFiles?: boolean } = {},
): Promise<Snapshot> {
  const [seen, { large }] = await Promise.all([readWorkTree(repo), unstagedFiles(repo.git)]);
  if (large.length === 0 && !isLeftOut) return { seen, tree: seen.tree, largeFiles: [] };
  const added = (await versionsBefore(repo.git, seen.committed, seen.tree)).filter(isAbsent);
  const leftOut = added.filter(({ path }) => isLeftOut?.(path) || (!storesLargeFiles && large.includes(path)));
  const stored = large.filter((path) => !leftOut.some((file) => file.path === path));
  if (stored.length) await repo.git.text(['hash-object', '-w', '--', ...stored]);
  return {
    seen,
    tree: await treeWithVersions(repo, seen.tree, leftOut.map(absent)),
    largeFiles: large.filter((path) => !stored.includes(path)),
  };
}

/** Whether git ignores a path now. The answer stays the same after the rules for ignoring have changed. */
export async function ignoredNow({ git }: Repo): Promise<(path: string) => boolean> {
  // `ls-files` would add every folder that happens to hold nothing but ignored files.
  const flags = ['--porcelain', '-z', '--no-renames', '--ignored=matching', '--untracked-files=normal'];
  const ignored = pathsIn(await git.text(['--no-optional-locks', 'status', ...flags])).flatMap((entry) =>
    entry.startsWith('!! ') ? entry.slice(3) : [],
  );
  return (path) => ignored.some((entry) => (entry.endsWith('/') ? path.startsWith(entry) : path === entry));
}

/** Git deletes an ignored file to turn a folder into a file, or a file into a folder. Gives the first that is at risk. */
async function untrackedInTheWay({ git }: Repo, changed: string[], env: Env): Promise<string | undefined> {
  const parentsOf = (path: string): string[] =>
    path.includes('/') ? [dirname(path), ...parentsOf(dirname(path))] : [];
  const isFile = (path: string) => statsOf(join(git.cwd, path), lstatSync)?.isDirectory() === false;
  const paths = [
    ...changed.filter((path) => isFolder(join(git.cwd, path))),
    ...[...new Set(changed.flatMap(parentsOf))].filter(isFile),
  ];
  if (paths.length === 0) return undefined;
  return pathsIn(await git.text(['--literal-pathspecs', 'ls-files', '-z', '--others', '--', ...paths], { env }))[0];
}

/**
 * Makes the change from one tree to another in the work tree: all of it, or none if a file that it touches is in
 * neither state. It then returns git's words on that file.
 */
export async function applyChange(repo: Repo, from: string, to: string): Promise<string | undefined> {
  const files = (await versionsBefore(repo.git, from, to)).filter(({ mode }) => mode !== SUBMODULE_MODE);
  if (files.length === 0) return undefined;
  const settings = ['core.sparseCheckout', 'core.splitIndex', 'core.safecrlf'].flatMap((key) => ['-c', `${key}=false`]);
  return withOwnIndex(repo, async (env) => {
    const run = (args: string[], input?: string) => repo.git.run([...settings, ...args], { env, input });
    await repo.git.text([...settings, 'read-tree', from], { env });
    const changed = files.map(({ path }) => path);
    const untracked = await untrackedInTheWay(repo, changed, env);
    if (untracked) return `${untracked} would be deleted`;
    // The index now gets those files as they are, and the merge refuses any that somebody has changed. A path that is
    // a folder cannot be entered, and the merge looks at what is in it.
    const paths = changed.filter((path) => !isFolder(join(repo.git.cwd, path)));
    const entered = await run(
      ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'],
      `${paths.join('\0')}\0`,
    );
    const merged = entered.ok ? await run(['read-tree', '-m', '-u', '--no-recurse-submodules', from, to]) : entered;
    return merged.ok ? undefined : gitMessage(merged.stderr);
  });
}

const isFolder = (path: string) => !!statsOf(path, lstatSync)?.isDirectory();
