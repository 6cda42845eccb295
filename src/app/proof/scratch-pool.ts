/** The scratch trees of this process. Each has one user at a time, and none outlasts the process. */

import { mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ageOf } from '../../system/files.ts';
import { isAlive } from '../../system/lock.ts';
import { ScratchTree } from './scratch-tree.ts';

const PREFIX = 'loopx-proof-';
const WHOLE = { recursive: true, force: true, maxRetries: 3 };
const ABANDONED_AFTER_MS = 60 * 60 * 1000;

/** Every tree that exists, with the git directory whose objects it borrows. */
const trees = new Map<ScratchTree, { commonDir: string; isIdle: boolean }>();

function removeAllAtExit() {
  for (const { top } of trees.keys()) rmSync(top, WHOLE);
}

async function remove(tree: ScratchTree) {
  await rm(tree.top, WHOLE);
  trees.delete(tree);
  if (trees.size === 0) process.off('exit', removeAllAtExit);
}

/** Removes the trees of processes that were killed. Another user's cannot be removed, and stay. */
async function removeAbandoned() {
  for (const name of readdirSync(tmpdir())) {
    const [pid, folder] = [
      name.startsWith(PREFIX) && Number.parseInt(name.slice(PREFIX.length), 10),
      join(tmpdir(), name),
    ];
    if (pid && !isAlive(pid) && ageOf(folder) > ABANDONED_AFTER_MS) await rm(folder, WHOLE).catch(() => undefined);
  }
}

/** An idle tree of this repository, best one that is set up for `key`, or else a new one. */
export async function borrowScratchTree(commonDir: string, key: string): Promise<ScratchTree> {
  const idle = [...trees].flatMap(([tree, use]) => (use.isIdle && use.commonDir === commonDir ? tree : []));
  const isFirst = trees.size === 0;
  const tree =
    idle.find(({ readyFor }) => readyFor === key) ??
    idle[0] ??
    new ScratchTree(realpathSync.native(mkdtempSync(join(tmpdir(), `${PREFIX}${process.pid}-`))));
  trees.set(tree, { commonDir, isIdle: false });
  if (isFirst) {
    process.on('exit', removeAllAtExit);
    await removeAbandoned();
  }
  return tree;
}

export async function returnScratchTree(tree: ScratchTree, { keep = false }) {
  const use = trees.get(tree);
  if (keep && use) use.isIdle = true;
  else await remove(tree);
}

/** Removes the trees that were kept for later turns. */
export async function removeScratchTrees() {
  const idle = [...trees].filter(([, use]) => use.isIdle);
  for (const [, use] of idle) use.isIdle = false;
  await Promise.all(idle.map(([tree]) => remove(tree)));
}
