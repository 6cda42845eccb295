/** Looks at the files of a tree without git. Paths are written as git lists them: from the top, and a folder ends in a slash. */

import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { statsOf } from '../system/files.ts';

/** The files and links at or under a path. No link is followed, and no repository or skipped folder is entered. */
export function* filesUnder(top: string, path: string, skips?: (folder: string) => boolean): Generator<string> {
  const bare = path.replace(/\/$/, '');
  const stats = statsOf(join(top, bare), lstatSync);
  if (stats?.isFile() || stats?.isSymbolicLink()) yield bare;
  const folder = bare && `${bare}/`;
  if (!stats?.isDirectory() || (folder && skips?.(folder))) return;
  for (const entry of readdirSync(join(top, bare), { withFileTypes: true })) {
    if (entry.name === '.git') continue;
    if (entry.isDirectory()) yield* filesUnder(top, folder + entry.name, skips);
    else if (entry.isFile() || entry.isSymbolicLink()) yield folder + entry.name;
  }
}

/** A text that differs once the file has been written. */
export function stampOf(file: string): string | undefined {
  const stats = statsOf(file, lstatSync);
  return stats && `${stats.size} ${stats.mtimeMs} ${stats.ino}`;
}

/** The folders that a path lies in, outermost first. */
export const foldersOf = (path: string) => [...path.matchAll(/\/(?=.)/gs)].map(({ index }) => path.slice(0, index + 1));

/** Whether a path is in the set, or lies in a folder that is. */
export const isUnder = (paths: Set<string>, path: string) =>
  paths.has(path) || foldersOf(path).some((folder) => paths.has(folder));

/** Whether a link stands in place of one of the folders of a path, so that writing there could leave the tree. */
export const isBehindLink = (top: string, path: string) =>
  foldersOf(path).some((folder) => statsOf(join(top, folder.slice(0, -1)), lstatSync)?.isSymbolicLink());
