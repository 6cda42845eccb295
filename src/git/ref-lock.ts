/** The lock files that a killed git leaves beside refs, and that would block every later write. */
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../core/errors.ts';
import { ageOf } from '../system/files.ts';
import { sleep } from '../system/lock.ts';
import { storageError } from '../system/storage-error.ts';

/**
 * Git holds a ref's lock for milliseconds, so one that lasts for seconds was left by a killed process. A writer that
 * was merely this slow may have lost its lock, and so reads the ref back before it answers.
 */
export const STALE_REF_LOCK_MS = 5000;
/** With reftable, one lock covers every ref. The user's own commands take it too, so it gets longer. */
const STALE_TABLE_LOCK_MS = 30_000;

/** The locks that git's message blames, each with the age at which it is stale. Git does not name that of reftable. */
function blamedLocks(stderr: string, gitDirs: string[]): [file: string, staleMs: number][] {
  if (stderr.includes('cannot lock references'))
    return gitDirs.map((gitDir) => [join(gitDir, 'reftable', 'tables.list.lock'), STALE_TABLE_LOCK_MS]);
  const named = stderr.matchAll(/Unable to create '(.*refs\/(?:.+\/)?loopx\/[\w./-]+\.lock)': File exists/g);
  return [...named].map(([, file = '']) => [file, STALE_REF_LOCK_MS]);
}

/** Removes the locks that git's message blames, if they are stale by now. */
export function removeStaleRefLocks(stderr: string, ...gitDirs: string[]) {
  try {
    for (const [file, staleMs] of blamedLocks(stderr, gitDirs))
      if (ageOf(file) >= staleMs) rmSync(file, { force: true });
  } catch (error) {
    throw storageError(messageOf(error));
  }
}

/** Waits for the locks that git's message blames to go, and removes those that stay. Returns whether it blamed any. */
export async function clearRefLock(stderr: string, ...gitDirs: string[]): Promise<boolean> {
  const locks = blamedLocks(stderr, gitDirs);
  for (const [file, staleMs] of locks)
    for (let waited = 0; ageOf(file) < staleMs && waited < staleMs; waited += 50) await sleep(50);
  removeStaleRefLocks(stderr, ...gitDirs);
  return locks.length > 0;
}

/** The git directory of a remote on this machine. */
export const gitDirIn = (folder: string) => [join(folder, '.git'), folder].find(existsSync) ?? `${folder}.git`;
