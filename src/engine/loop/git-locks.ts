import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { Repo } from '../../git/repo.ts';
import { statsOf } from '../../system/files.ts';

/** A git that is alive, such as an editor's, holds a lock for less than this. */
const LIVE_LOCK_MS = 2000;

const writtenAt = (file: string) => statsOf(file)?.mtimeMs;

/** Removes the locks on this work tree's index, HEAD and branch that were taken since a time, by a git that has ended. */
export async function clearGitLocks({ gitDir, commonDir }: Repo, sinceMs: number) {
  const branch = /^ref: (.+)/.exec(readFileSync(join(gitDir, 'HEAD'), 'utf8'))?.[1];
  // With reftable, one lock covers all the refs of a git directory.
  const tables = [gitDir, commonDir].map((folder) => join(folder, 'reftable', 'tables.list'));
  const locks = [join(gitDir, 'index'), join(gitDir, 'HEAD'), ...(branch ? [join(commonDir, branch)] : []), ...tables]
    .map((file) => ({ file: `${file}.lock`, at: writtenAt(`${file}.lock`) ?? 0 }))
    .filter(({ at }) => at >= sinceMs - 20);
  if (locks.length === 0) return;
  await delay(LIVE_LOCK_MS);
  for (const { file, at } of locks) if (writtenAt(file) === at) rmSync(file, { force: true });
}
