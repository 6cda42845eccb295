import { existsSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { same } from '../core/model.ts';
import type { Git } from '../git/git.ts';
import type { Repo } from '../git/repo.ts';
import type { Checkout } from './checkout.ts';
import { clonePathIn, goalFolder, HELD_FOLDER, tryGoalLock } from './clone/folders.ts';
import { pruneLinkedTrees } from './clone/linked-trees.ts';
import type { PrivateClone } from './clone/private-clone.ts';
import { makeTemporaryFolder, removeFolder } from './temporary-folders.ts';
import { TrialTree } from './trial-tree.ts';
import type { WorkTree, WorkTreeOptions } from './work-tree.ts';
import { writeFiles } from './write-files.ts';

const namesIn = (folder: string) => (existsSync(folder) ? readdirSync(folder) : []);

/** Makes, reuses and removes every tree of files that loopx has besides the user's own. */
export class TreeManager {
  /** By their folders. */
  private readonly workTrees = new Map<string, Promise<WorkTree>>();
  private idleTrialTrees: TrialTree[] = [];

  /**
   * A Goal's work tree by name. It is made anew at `commit` on first use, since a killed run may have left it in any
   * state, and whenever its options change.
   */
  async workTree(
    clone: PrivateClone,
    { goalId, name, commit, ...options }: { goalId: string; name: string; commit: string } & WorkTreeOptions,
  ): Promise<WorkTree> {
    const top = join(goalFolder(clone.folder, goalId), name);
    const known = await this.workTrees.get(top)?.catch(() => undefined);
    if (known && same(known.options, options) && existsSync(join(top, '.git'))) return known;
    // Only a run has work trees, and their git library is slow to load.
    const made = Promise.all([import('./work-tree.ts'), removeFolder(top)]).then(([{ WorkTree }]) =>
      WorkTree.create(clone, top, commit, options),
    );
    this.workTrees.set(top, made);
    return made;
  }

  /** Removes a Goal's work trees from the private clone in `folder`. Its logs and held work stay. */
  async removeWorkTrees(git: Git, folder: string, goalId: string) {
    const goal = goalFolder(folder, goalId);
    for (const top of this.workTrees.keys()) if (dirname(top) === goal) this.workTrees.delete(top);
    for (const name of namesIn(goal))
      if (name !== HELD_FOLDER && !name.endsWith('logs')) await removeFolder(join(goal, name));
    await pruneLinkedTrees(git, clonePathIn(folder));
  }

  /** The same for what ended runs have left on this machine, from whichever clone they were started. */
  async removeAbandonedWorkTrees(git: Git, ownFolder: string, goalId: string) {
    const runs = dirname(ownFolder);
    for (const folder of namesIn(runs).map((name) => join(runs, name))) {
      const lock = existsSync(goalFolder(folder, goalId)) ? tryGoalLock(folder, goalId) : undefined;
      if (lock && 'release' in lock) await this.removeWorkTrees(git, folder, goalId).finally(lock.release);
    }
  }

  /** A tree for the caller alone, until it is given back. An idle one that is set up for `key` is preferred. */
  async takeTrialTree(source: Checkout, key: string): Promise<TrialTree> {
    const usable = this.idleTrialTrees.filter((tree) => tree.canServe(source));
    const idle = usable.find((tree) => tree.isReadyFor(key)) ?? usable[0];
    this.idleTrialTrees = this.idleTrialTrees.filter((tree) => tree !== idle);
    const tree = idle ?? new TrialTree(await makeTemporaryFolder(tmpdir()), source);
    await tree.open(source).catch(async (error: unknown) => {
      await removeFolder(tree.top);
      throw error;
    });
    return tree;
  }

  giveBack(tree: TrialTree) {
    this.idleTrialTrees.push(tree);
  }

  /** Removes the trial trees that have been given back. */
  async removeTrialTrees() {
    await Promise.all(this.idleTrialTrees.splice(0).map(({ top }) => removeFolder(top)));
  }

  /** Lends `use` a folder with the files of a commit. It lies in the git directory, where no sandboxed agent can write. */
  async withFilesOf<T>({ git, home }: Repo, commit: string, use: (folder: string) => Promise<T>): Promise<T> {
    const scratch = await makeTemporaryFolder(home);
    try {
      const folder = join(scratch, 'files');
      await writeFiles(git, commit, { folder, index: join(scratch, 'index') });
      return await use(folder);
    } finally {
      await removeFolder(scratch);
    }
  }
}
