/** Files as git's trees hold them, and how two trees differ. */

import type { FileVersion } from '../core/model.ts';
import type { Git } from './git.ts';
import { isOid, knownCommit } from './known-commits.ts';

export type { FileVersion };

export const SUBMODULE_MODE = '160000';

export const isAbsent = ({ mode }: FileVersion) => Number(mode) === 0;

export const absent = ({ path, oid }: FileVersion): FileVersion => ({ path, mode: '0', oid: '0'.repeat(oid.length) });

export const pathsIn = (output = '') => output.split('\0').filter(Boolean);

/** The last few trees that were listed, by id. The checks of a turn and its landing ask for the same ones. */
const listings = new Map<string, string>();
const MOST_LISTINGS = 8;

export async function filesOf(git: Git, tree: string): Promise<FileVersion[]> {
  const id = knownCommit(tree)?.tree ?? tree;
  const listing = listings.get(id) ?? (await git.text(['ls-tree', '-r', '-z', '--full-tree', tree]));
  if (isOid(id)) listings.set(id, listing);
  for (const oldest of [...listings.keys()].slice(0, -MOST_LISTINGS)) listings.delete(oldest);
  return [...listing.matchAll(/(\d+) \w+ (\w+)\t([^\0]+)/g)].map(([, mode = '', oid = '', path = '']) => ({
    path,
    mode,
    oid,
  }));
}

export const RAW_DIFF = ['-r', '-z', '--no-renames', '--ignore-submodules=none'];

/** The earlier version of each file in the output of `git diff-tree` with `RAW_DIFF`. */
export const versionsIn = (raw: string): FileVersion[] =>
  [...raw.matchAll(/:(\d+) \d+ (\w+) \w+ \w\0([^\0]+)/g)].map(([, mode = '', oid = '', path = '']) => ({
    path,
    mode,
    oid,
  }));

/** The version in `from` of each file that differs in `to`. Where git no longer has `from`, every file counts as new. */
export async function versionsBefore(git: Git, from: string | undefined, to: string): Promise<FileVersion[]> {
  if (from === to) return [];
  const raw = from && (await git.maybe(['diff-tree', ...RAW_DIFF, from, to]));
  return raw === undefined ? (await filesOf(git, to)).map(absent) : versionsIn(raw);
}

/** The input of `git update-index -z --index-info` that puts these versions in place. Removals come first. */
export const indexInfo = (versions: FileVersion[]) =>
  [...versions.filter(isAbsent), ...versions.filter((version) => !isAbsent(version))]
    .map(({ path, mode, oid }) => `${mode} ${oid}\t${path}\0`)
    .join('');

/** One version for each path: the first that the lists give. */
export function earliestVersions(...lists: FileVersion[][]): FileVersion[] {
  const first = new Map<string, FileVersion>();
  for (const file of lists.flat()) if (!first.has(file.path)) first.set(file.path, file);
  return [...first.values()];
}

/** Leaves out the files that a tree holds in that very version, since their change has been undone. */
export async function stillChanged(git: Git, before: FileVersion[], tree: string): Promise<FileVersion[]> {
  const now = new Map((await filesOf(git, tree)).map((file) => [file.path, file]));
  return before.filter((old) => {
    const current = now.get(old.path);
    return current ? current.oid !== old.oid || current.mode !== old.mode : !isAbsent(old);
  });
}
