/** Files that an agent wrote and that no commit holds. They are kept in the Goal's folder, also after it has closed. */

import { existsSync, linkSync, lstatSync, mkdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { replaceFile, statsOf } from '../system/files.ts';
import { KEPT_FOLDER } from './clone/folders.ts';
import { isReusable, kindOf } from './installs/kinds.ts';
import { filesUnder, isBehindLink } from './walk.ts';

/** Gives files a second name in another folder, which takes no time or room. It replaces nothing. */
export function linkFiles(from: string, to: string, paths: Iterable<string>) {
  for (const path of paths) {
    const [source, target] = [join(from, path), join(to, path)];
    if (isBehindLink(to, path) || statsOf(target, lstatSync)) continue;
    try {
      mkdirSync(dirname(target), { recursive: true });
    } catch (error) {
      // A file stands where its folder was.
      if (/^(ENOTDIR|EEXIST)$/.test((error as NodeJS.ErrnoException).code ?? '')) continue;
      throw error;
    }
    if (lstatSync(source).isSymbolicLink()) symlinkSync(readlinkSync(source), target);
    else linkSync(source, target);
  }
}

/** A folder for kept files, beside the tree at `top`. */
export const keptFolder = (top: string, name: string) => join(dirname(top), KEPT_FOLDER, name);

/** A turn whose work is in no commit yet. */
export interface OpenTurn {
  name: string;
  /** By the clock of the disk. */
  beganMs: number;
}

export const TURN_MARK = '.turn';

/** Notes on disk that the files which are written in a tree from now on are somebody's work. */
export function markTurn(top: string, name: string): OpenTurn {
  replaceFile(top + TURN_MARK, name);
  return { name, beganMs: lstatSync(top + TURN_MARK).ctimeMs };
}

export const unmarkTurn = (top: string) => rmSync(top + TURN_MARK, { force: true });

function markedTurn(top: string): OpenTurn | undefined {
  const mark = top + TURN_MARK;
  return existsSync(mark)
    ? { name: basename(readFileSync(mark, 'utf8')), beganMs: lstatSync(mark).ctimeMs }
    : undefined;
}

/** Keeps what was written in a turn that never reached its commit. It needs no git. Gives a sentence for the person. */
export function rescueTurn(top: string, turn = markedTurn(top)): string | undefined {
  if (!turn) return undefined;
  const files = [...filesUnder(top, '', (folder) => isReusable(kindOf(top, folder)))];
  const written = files.filter((path) => lstatSync(join(top, path)).ctimeMs >= turn.beganMs);
  const folder = keptFolder(top, turn.name);
  linkFiles(top, folder, written);
  unmarkTurn(top);
  return written.length
    ? `A turn ended before its work was committed. The files that it wrote are in ${folder}`
    : undefined;
}
