/** Removing work trees. A run always makes its own anew, so those of a run that has ended are of no further use. */

import { existsSync, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Git } from '../../git/git.ts';
import { tryLock } from '../../system/lock.ts';
import { CLONE_NAME, goalFolder, type PrivateClone } from './private-clone.ts';
import { pruneWorkTrees } from './work-tree.ts';

/** In a Goal's folder: notes on work that could not be pushed yet. */
export const HELD_FOLDER = 'held';

/** Takes the lock that makes a process the only run of a Goal in one private clone. */
export const tryGoalLock = (folder: string, goalId: string) =>
  tryLock(join(folder, 'locks', `goal.${goalId}`), { pid: process.pid, since: new Date().toISOString() });

async function removeFrom(git: Git, folder: string, goalId: string) {
  const goal = goalFolder(folder, goalId);
  const names = existsSync(goal) ? readdirSync(goal) : [];
  for (const name of names.filter((each) => each !== HELD_FOLDER && !each.endsWith('logs')))
    await rm(join(goal, name), { recursive: true, force: true, maxRetries: 3 });
  await pruneWorkTrees(git, join(folder, CLONE_NAME));
}

/** Removes this run's work trees of a Goal. Its logs stay. */
export const removeWorkTrees = ({ session, folder }: PrivateClone, goalId: string) =>
  removeFrom(session.repo.git, folder, goalId);

/** Removes the work trees of a Goal that ended runs have left on this machine, from whichever clone they were started. */
export async function removeAbandonedWorkTrees(git: Git, ownFolder: string, goalId: string) {
  const runs = dirname(ownFolder);
  for (const folder of existsSync(runs) ? readdirSync(runs).map((name) => join(runs, name)) : []) {
    const lock = existsSync(goalFolder(folder, goalId)) ? tryGoalLock(folder, goalId) : undefined;
    if (lock && 'release' in lock) await removeFrom(git, folder, goalId).finally(lock.release);
  }
}
