/** Has a package manager make a lock file again, where a merge has no other conflict. */

import { join, posix } from 'node:path';
import { keepsUpdates, lockCommandOf } from '../../core/conflicts/lock-files.ts';
import { type FileVersion, versionsBefore } from '../../git/changes.ts';
import { changesBetween } from '../../git/diff.ts';
import { commitTree, type MergeResult } from '../../git/merge.ts';
import { textsOf } from '../../git/plain-conflicts.ts';
import { treeWithVersions } from '../../git/snapshot.ts';
import { copyFiles } from '../../workspace/installs/copy.ts';
import { setupOf } from '../../workspace/installs/setup.ts';
import type { WorkTree } from '../../workspace/work-tree.ts';
import { screenWork } from '../outgoing/screen-work.ts';
import type { ServedGoal } from '../supervisor/served-goal.ts';

const TIMEOUT_MS = 600_000;

/** Runs the tools on the merged files, with each lock file as one side has it. Gives the tree with what they wrote. */
async function remake(served: ServedGoal, tree: WorkTree, merged: string, locks: FileVersion[]) {
  const { repo, config } = served.session;
  const { signal, clone } = served.run;
  const start = await treeWithVersions(repo, merged, locks);
  await tree.checkOut(await commitTree(repo, { tree: start, parents: [], message: 'Make the lock files again\n' }));
  if (clone.user.top) copyFiles(clone.user.top, tree.top, config.copy ?? []);
  for (const { path } of locks) {
    const { ok, how } = await tree.launcher.run({
      role: 'setup',
      run: lockCommandOf(path) ?? '',
      keep: setupOf(config)?.env,
      cwd: join(tree.top, posix.dirname(path)),
      log: tree.checkout().newLog('lock-file'),
      timeoutMs: TIMEOUT_MS,
      signal,
    });
    signal.throwIfAborted();
    if (ok) continue;
    served.run.notice(`${path} conflicts, and could not be made again: "${lockCommandOf(path)}" ${how}.`);
    return undefined;
  }
  const written = await versionsBefore(repo.git, await tree.stage(), start);
  const isLock = ({ path, mode }: FileVersion) => locks.some((lock) => lock.path === path && lock.mode === mode);
  return treeWithVersions(repo, start, written.filter(isLock));
}

/** Gives the merge as it was if a tool fails, or would drop a version that one side has chosen. */
export async function withLockFiles(served: ServedGoal, merge: MergeResult): Promise<MergeResult> {
  const { git } = served;
  const { conflicts, sides } = merge;
  if (conflicts.length === 0 || !conflicts.every(lockCommandOf)) return merge;
  const texts = conflicts.flatMap((path) => textsOf(git, sides?.get(path)) ?? []);
  if (texts.length < conflicts.length) return merge;
  return served.inBareTree(async (tree) => {
    for (const side of ['ours', 'theirs'] as const) {
      const locks = conflicts.flatMap((path) => sides?.get(path)?.[side] ?? []);
      const remade = await remake(served, tree, merge.tree, locks);
      if (!remade) break;
      const made = git.blobs(conflicts.map((path) => `${remade}:${path}`));
      const isWhole = texts.every((each, at) => keepsUpdates(conflicts[at] ?? '', each, made[at] ?? ''));
      if (!isWhole) continue;
      // A tool may write the address of a registry with its password.
      const screening = { git, user: served.run.clone.user, launcher: served.session.launcher };
      if (await screenWork(await changesBetween(git, merge.tree, remade), screening)) break;
      return { tree: remade, conflicts: [] };
    }
    return merge;
  });
}
