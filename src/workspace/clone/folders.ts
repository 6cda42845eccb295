/** Where a private clone keeps its repository, its locks and the folders of its Goals. */

import { homedir, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import type { Repo } from '../../git/repo.ts';
import { digest } from '../../system/digest.ts';
import type { Env } from '../../system/env.ts';
import { tryLock } from '../../system/lock.ts';
import { isWithin } from '../../system/paths.ts';

/** The folder, in the user's cache, that holds the private clone of one of their clones. */
export function privateFolder({ top, commonDir }: Repo, env: Env): string {
  const cache = env.XDG_CACHE_HOME || env.LOCALAPPDATA || join(env.HOME || homedir(), '.cache');
  const isInWorkTree = top !== undefined && isWithin(top, cache);
  const name = `${basename(top ?? commonDir).replace(/[^\w.-]/g, '_')}-${digest(commonDir).slice(0, 8)}`;
  return join(isInWorkTree ? tmpdir() : cache, 'git-loopx', 'runs', name);
}

/** All clones of a project share it, so it goes by the last name in the project's address, whatever the protocol. */
export function checkQueueFolder(folder: string, address: string): string {
  const name = /([^/\\:]*?)[/\\]*(?:\.git)?[/\\]*$/.exec(address)?.[1] ?? '';
  return join(folder, '..', '..', 'checks', digest(name.toLowerCase()).slice(0, 16));
}

export const clonePathIn = (folder: string) => join(folder, 'clone.git');

export const goalFolder = (folder: string, goalId: string) => join(folder, 'goals', goalId);

/** Where the sandbox has the hosts keep their conversations, for all Goals of the clone. */
export const conversationsFolder = (folder: string) => join(folder, 'sandbox', 'sessions');

/** In a Goal's folder: notes on work that could not be pushed yet. */
export const HELD_FOLDER = 'held';

/** In a Goal's folder: files that an agent wrote and that no commit holds. */
export const KEPT_FOLDER = 'kept';

/** Takes the lock that makes a process the only run of a Goal in one private clone. */
export const tryGoalLock = (folder: string, goalId: string) =>
  tryLock(join(folder, 'locks', `goal.${goalId}`), { pid: process.pid, since: new Date().toISOString() });
