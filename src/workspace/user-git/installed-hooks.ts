/** Husky's stubs lie among a tree's files and in no commit. An agent's `git clean` takes them, and no hook would run. */

import { chmodSync, lstatSync, readFileSync, rmSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { replaceFile, statsOf } from '../../system/files.ts';
import { isWithin } from '../../system/paths.ts';
import { filesUnder, foldersOf, isBehindLink } from '../walk.ts';
import { hookScriptsOfTree } from './hook-files.ts';

export type InstalledHooks = { path: string; content: Buffer; mode: number }[];

/** The files among a tree's hooks that it was given, by `setup` or from the user's checkout. */
export function readInstalledHooks(top: string, isGiven: (path: string) => boolean): InstalledHooks {
  const scripts = hookScriptsOfTree(top);
  const folder = relative(top, scripts).replaceAll(sep, '/');
  if (!folder || !isWithin(top, scripts) || isWithin(join(top, '.git'), scripts) || isBehindLink(top, folder))
    return [];
  return [...filesUnder(top, folder)].filter(isGiven).flatMap((path) => {
    const stats = lstatSync(join(top, path));
    return stats.isFile() ? { path, content: readFileSync(join(top, path)), mode: stats.mode } : [];
  });
}

/** Puts back those that differ. A file or link in place of one of their folders is the agent's work, and stays. */
export function restoreInstalledHooks(top: string, hooks: InstalledHooks) {
  const isInTheWay = (folder: string) => statsOf(join(top, folder.slice(0, -1)), lstatSync)?.isDirectory() === false;
  for (const { path, content, mode } of hooks.filter((hook) => !foldersOf(hook.path).some(isInTheWay))) {
    const file = join(top, path);
    const stats = statsOf(file, lstatSync);
    if (stats?.mode === mode && stats.size === content.length && readFileSync(file).equals(content)) continue;
    rmSync(file, { recursive: true, force: true });
    replaceFile(file, content);
    chmodSync(file, mode);
  }
}
