/** The next run of a check overwrites its log, so that of a failure is kept under the digest that the evidence has. */

import { copyFileSync, readdirSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { ageOf } from './files.ts';

const KEPT_IN_A_FOLDER = 30;

/** How the name of such a log starts. */
export const failedLogName = (digest: string) => `failed-${digest.slice(0, 12)}`;

/** Gives the path of the copy, and drops the oldest ones beside it. */
export function keepFailedLog(log: string, digest: string): string {
  const folder = dirname(log);
  const copy = join(folder, `${failedLogName(digest)}.${basename(log)}`);
  try {
    // A link under that name would be followed.
    rmSync(copy, { force: true });
    copyFileSync(log, copy);
    const kept = readdirSync(folder).flatMap((name) => (name.startsWith(failedLogName('')) ? join(folder, name) : []));
    for (const old of kept.sort((a, b) => ageOf(a) - ageOf(b)).slice(KEPT_IN_A_FOLDER)) rmSync(old, { force: true });
    return copy;
  } catch {
    // A full disk costs the copy, and the failure is still recorded.
    return log;
  }
}
