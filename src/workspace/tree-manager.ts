import { existsSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { same } from '../core/model.ts';
import type { Repo } from '../git/repo.ts';
import { ageOf } from '../system/files.ts';
import type { Checkout } from './checkout.ts';
import { conversationsFolder, goalFolder, HELD_FOLDER, KEPT_FOLDER, tryGoalLock } from './clone/folders.ts';
import type { PrivateClone } from './clone/private-clone.ts';
import { rescueTurn, TURN_MARK } from './kept-files.ts';
import { makeTemporaryFolder, removeFolder } from './temporary-folders.ts';
import { TrialTree } from './trial-tree.ts';
import { WorkTree, type WorkTreeOptions } from './work-tree.ts';
import { writeFiles } from './write-files.ts';

const namesIn = (folder: string) => (existsSync(folder) ? readdirSync(folder) : []);

const ABANDONED_AFTER_MS = 30 * 24 * 3_600_000;

/** Whether an agent may be at work on another Goal, or may go on there. A named agent's folder is `GOAL.AGENT`. */
const hasOtherGoalInUse = (folder: string, goalId: string) =>
  namesIn(goalFolder(folder, ''))
    .filter((name) => name.split('.')[0] !== goalId)
    .map((name) => goalFolder(folder, name))
    .some((goal) => ageOf(goal) < ABANDONED_AFTER_MS && namesIn(goal).some((name) => /^job-\d+$/.test(name)));

export type TreeRequest = { goalId: string } & WorkTreeOptions;

/** Makes, reuses and removes every tree of files that loopx has besides the user's own. */
export class TreeManager {
  /** Tells the person where files have been kept. */
  notice: (text: string) => void = () => {};
  /** By their folders. */
  private readonly workTrees = new Map<string, WorkTree>();
  /** The folders of the clean trees that are in use. */
  private readonly lent = new Set<string>();
  private idleTrialTrees: TrialTree[] = [];

  /** A Goal's work tree by name, which has no files before its first `checkOut`. Other options give a new one. */
  workTree(clone: PrivateClone, name: string, { goalId, ...options }: TreeRequest): WorkTree {
    const top = join(goalFolder(clone.folder, goalId), name);
    const known = this.workTrees.get(top);
    if (known && same(known.options, options)) return known;
    const tree = new WorkTree(clone, top, options, (text) => this.notice(text));
    this.workTrees.set(top, tree);
    return tree;
  }

  /** Lends `use` a work tree in which no agent has been. There are only as many as have been needed at once. */
  async withCleanTree<T>(clone: PrivateClone, request: TreeRequest, use: (tree: WorkTree) => Promise<T>): Promise<T> {
    let number = 1;
    while (this.lent.has(join(goalFolder(clone.folder, request.goalId), `check-${number}`))) number++;
    const tree = this.workTree(clone, `check-${number}`, request);
    this.lent.add(tree.top);
    return use(tree).finally(() => this.lent.delete(tree.top));
  }

  /** Removes a Goal's work trees from the private clone in `folder`. Its logs, held work and kept files stay. */
  async removeWorkTrees(folder: string, goalId: string) {
    const goal = goalFolder(folder, goalId);
    for (const top of this.workTrees.keys()) if (dirname(top) === goal) this.workTrees.delete(top);
    for (const mark of namesIn(goal).filter((name) => name.endsWith(TURN_MARK))) {
      const said = rescueTurn(join(goal, mark.slice(0, -TURN_MARK.length)));
      if (said) this.notice(said);
    }
    for (const name of namesIn(goal))
      if (name !== HELD_FOLDER && name !== KEPT_FOLDER && !name.endsWith('logs')) await removeFolder(join(goal, name));
  }

  /**
   * The same for what ended runs of a closed Goal have left on this machine, from whichever clone they were started.
   * The hosts' conversations go too, once no Goal of this clone needs them.
   */
  async removeAbandonedWorkTrees(ownFolder: string, goalId: string) {
    const runs = dirname(ownFolder);
    for (const folder of namesIn(runs).map((name) => join(runs, name))) {
      const lock = existsSync(goalFolder(folder, goalId)) ? tryGoalLock(folder, goalId) : undefined;
      if (lock && 'release' in lock) await this.removeWorkTrees(folder, goalId).finally(lock.release);
    }
    if (!hasOtherGoalInUse(ownFolder, goalId)) await removeFolder(conversationsFolder(ownFolder));
  }

  /** A tree for the caller alone, until it is given back. An idle one that is set up for `key` is preferred. */
  async takeTrialTree(source: Checkout, key: string): Promise<TrialTree> {
    const usable = this.idleTrialTrees.filter((tree) => tree.canServe(source));
    const idle = usable.find((tree) => tree.isReadyFor(key)) ?? usable[0];
    this.idleTrialTrees = this.idleTrialTrees.filter((tree) => tree !== idle);
    const tree = idle ?? new TrialTree(await makeTemporaryFolder(tmpdir()), source);
    await tree.open(source).catch(async (error: unknown) => {
      await removeFolder(tree.folder);
      throw error;
    });
    return tree;
  }

  giveBack(tree: TrialTree) {
    this.idleTrialTrees.push(tree);
  }

  /** Removes the trial trees that have been given back. */
  async removeTrialTrees() {
    await Promise.all(this.idleTrialTrees.splice(0).map(({ folder }) => removeFolder(folder)));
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
