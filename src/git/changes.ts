/** Files as git's trees hold them, and how two trees differ. */

import type { Git } from './git.ts';

/** One file in a tree. The mode and id of a file that is absent are all zeros, as git writes them. */
export interface FileVersion {
  path: string;
  mode: string;
  oid: string;
}

export const SUBMODULE_MODE = '160000';

export const isAbsent = ({ mode }: FileVersion) => Number(mode) === 0;

export const absent = ({ path, oid }: FileVersion): FileVersion => ({ path, mode: '0', oid: '0'.repeat(oid.length) });

export const pathsIn = (output = '') => output.split('\0').filter(Boolean);

export async function filesOf(git: Git, tree: string): Promise<FileVersion[]> {
  const listing = await git.text(['ls-tree', '-r', '-z', '--full-tree', tree]);
  return [...listing.matchAll(/(\d+) \w+ (\w+)\t([^\0]+)/g)].map(([, mode = '', oid = '', path = '']) => ({
    path,
    mode,
    oid,
  }));
}

/** The version in `from` of each file that differs in `to`. Where git no longer has `from`, every file counts as new. */
export async function versionsBefore(git: Git, from: string | undefined, to: string): Promise<FileVersion[]> {
  if (from === to) return [];
  const raw =
    from && (await git.maybe(['diff-tree', '-r', '-z', '--no-renames', '--ignore-submodules=none', from, to]));
  if (raw === undefined) return (await filesOf(git, to)).map(absent);
  return [...raw.matchAll(/:(\d+) \d+ (\w+) \w+ \w\0([^\0]+)/g)].map(([, mode = '', oid = '', path = '']) => ({
    path,
    mode,
    oid,
  }));
}

/** The input of `git update-index -z --index-info` that puts these versions in place. Removals come first. */
export const indexInfo = (versions: FileVersion[]) =>
  [...versions.filter(isAbsent), ...versions.filter((version) => !isAbsent(version))]
    .map(({ path, mode, oid }) => `${mode} ${oid}\t${path}\0`)
    .join('');
