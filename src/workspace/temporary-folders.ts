/** Folders that do not outlast this process, or not for long if it is killed. */

import { chmodSync, lstatSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { ageOf, statsOf } from '../system/files.ts';
import { isAlive } from '../system/lock.ts';

const PREFIX = 'loopx-tree-';
const WHOLE = { recursive: true, force: true, maxRetries: 3 };
const ABANDONED_AFTER_MS = 60 * 60 * 1000;

const live = new Set<string>();

function removeAllAtExit() {
  for (const folder of live) rmSync(folder, WHOLE);
}

/** Go's modules and some tests leave folders from which nothing may be deleted. */
function makeWritable(folder: string) {
  if (!statsOf(folder, lstatSync)?.isDirectory()) return;
  chmodSync(folder, 0o700);
  for (const name of readdirSync(folder)) makeWritable(join(folder, name));
}

/** Removes any tree of ours, temporary or not. */
export async function removeFolder(folder: string) {
  await rm(folder, WHOLE).catch(() => {
    makeWritable(folder);
    return rm(folder, WHOLE);
  });
  if (live.delete(folder) && live.size === 0) process.off('exit', removeAllAtExit);
}

/** Removes the folders of processes that were killed. Another user's cannot be removed, and stay. */
async function removeAbandoned(parent: string) {
  for (const name of readdirSync(parent).filter((each) => each.startsWith(PREFIX))) {
    const [pid, folder] = [Number.parseInt(name.slice(PREFIX.length), 10), join(parent, name)];
    if (pid && !isAlive(pid) && ageOf(folder) > ABANDONED_AFTER_MS) await removeFolder(folder).catch(() => undefined);
  }
}

export async function makeTemporaryFolder(parent: string): Promise<string> {
  mkdirSync(parent, { recursive: true });
  await removeAbandoned(parent);
  const folder = realpathSync.native(mkdtempSync(join(parent, `${PREFIX}${process.pid}-`)));
  if (live.size === 0) process.on('exit', removeAllAtExit);
  live.add(folder);
  return folder;
}
