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

/** Waits out the locks on our refs that git's message names, and removes those that stay. Returns whether it named any. */
export async function clearRefLock(stderr: string): Promise<boolean> {
  const named = [...stderr.matchAll(/Unable to create '(.*refs\/(?:.+\/)?loopx\/[\w/-]+\.lock)': File exists/g)];
  for (const [, file = ''] of named) {
    for (let waited = 0; ageOf(file) < STALE_REF_LOCK_MS && waited < STALE_REF_LOCK_MS; waited += 50) await sleep(50);
    try {
      if (ageOf(file) >= STALE_REF_LOCK_MS) rmSync(file, { force: true });
    } catch (error) {
      throw storageError(messageOf(error));
    }
  }
  return named.length > 0;
}
