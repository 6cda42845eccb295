import { rmSync } from 'node:fs';
import { messageOf } from '../core/errors.ts';
import { ageOf } from '../system/files.ts';
import { sleep } from '../system/lock.ts';
import { storageError } from '../system/storage-error.ts';

/**
 * Git holds a ref's lock for milliseconds. One that lasts for seconds was left by a killed process, and blocks every
 * retry. A writer that was merely this slow may have lost its lock, and so reads the ref back before it answers.
 */
export const STALE_REF_LOCK_MS = 5000;

/** The locks on our own refs that git's message names. */
const locksNamedIn = (stderr: string) =>
  [...stderr.matchAll(/Unable to create '(.*refs\/(?:.+\/)?loopx\/[\w./-]+\.lock)': File exists/g)].map(
    ([, file = '']) => file,
  );

/** Removes those of the locks named in git's message that are stale by now. */
export function removeStaleRefLocks(stderr: string) {
  try {
    for (const file of locksNamedIn(stderr)) if (ageOf(file) >= STALE_REF_LOCK_MS) rmSync(file, { force: true });
  } catch (error) {
    throw storageError(messageOf(error));
  }
}

/** Waits for the locks named in git's message to go, and removes those that stay. Returns whether it named any. */
export async function clearRefLock(stderr: string): Promise<boolean> {
  const files = locksNamedIn(stderr);
  for (const file of files)
    for (let waited = 0; ageOf(file) < STALE_REF_LOCK_MS && waited < STALE_REF_LOCK_MS; waited += 50) await sleep(50);
  removeStaleRefLocks(stderr);
  return files.length > 0;
}
