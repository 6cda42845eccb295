/** Lets a tree use the dependencies that are installed in another, where there is no `setup` to install its own. */

import { copyFileSync, type Dirent, existsSync, mkdirSync, readdirSync, readlinkSync, symlinkSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { pathsIn } from '../../git/changes.ts';
import type { Git } from '../../git/git.ts';
import { statsOf } from '../../system/files.ts';
import { isWithin } from '../../system/paths.ts';
import { isBehindLink } from '../walk.ts';
import { isVenv, layerPython } from './python.ts';

const DEPENDENCY_FOLDER = /(^|\/)(node_modules|\.?venv|vendor)\/?$/;

/** Folders in node_modules that hold entries of several packages. */
const isShared = (entry: Dirent) => entry.isDirectory() && /^(@|\.bin$)/.test(entry.name);

/** A link into the lender's own files, such as to a package of a monorepo, must lead to the borrower's version. */
function targetOf(lender: string, borrower: string, path: string, entry: Dirent): string {
  const original = join(lender, path);
  if (!entry.isSymbolicLink()) return original;
  const target = resolve(dirname(original), readlinkSync(original));
  return isWithin(lender, target) ? join(borrower, relative(lender, target)) : original;
}

/**
 * Makes a real folder with a link for each entry. Git would not ignore one link to the whole folder, and a command such
 * as `npm ci` would empty the lender's folder through it.
 */
function linkEntries(lender: string, borrower: string, folder: string) {
  mkdirSync(join(borrower, folder));
  for (const entry of readdirSync(join(lender, folder), { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (isShared(entry)) linkEntries(lender, borrower, path);
    else if (entry.isFile()) copyFileSync(join(lender, path), join(borrower, path));
    else symlinkSync(targetOf(lender, borrower, path, entry), join(borrower, path), 'junction');
  }
}

/** The ignored dependency folders of a work tree. Each path ends in a slash. */
export async function dependencyFolders(git: Git): Promise<string[]> {
  const ignored = await git.text(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
  const named = pathsIn(ignored).flatMap((path) => (DEPENDENCY_FOLDER.test(path) ? path.replace(/\/?$/, '/') : []));
  // In a tree of ours, a link may have been laid to any folder of this machine.
  const isLinked = (path: string) => git.hasGitDirApart && isBehindLink(git.cwd, `${path}file`);
  return named.filter((path) => statsOf(join(git.cwd, path))?.isDirectory() && !isLinked(path));
}

/** Links the lender's dependency folders that the borrower lacks, other than those of `except`. Gives their paths. */
export async function borrowDependencies(lender: Git, borrower: string, except: string[] = []): Promise<string[]> {
  const borrowed: string[] = [];
  for (const path of await dependencyFolders(lender)) {
    const folder = resolve(borrower, path);
    if (except.includes(path) || existsSync(folder) || !existsSync(dirname(folder))) continue;
    if (isBehindLink(borrower, path)) continue;
    const from = resolve(lender.cwd, path);
    if (isVenv(from)) layerPython({ from, checkout: lender.cwd, to: folder, top: borrower });
    else linkEntries(lender.cwd, borrower, path);
    borrowed.push(path);
  }
  return borrowed;
}
