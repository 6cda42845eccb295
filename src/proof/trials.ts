import { type FileVersion, SUBMODULE_MODE } from '../git/changes.ts';
import type { Checkout } from '../workspace/checkout.ts';
import { setupOf } from '../workspace/installs/setup.ts';
import type { TreeManager } from '../workspace/tree-manager.ts';
import { setupKey, type TrialTree } from '../workspace/trial-tree.ts';
import { type LocalRun, runCheck, type TrialOptions } from './checks.ts';
import { unpreparedRun } from './unprepared.ts';

/** A file to put in place of the work's own: a version that git has, or new text. */
export type Replacement = FileVersion & { text?: string };

/** Runs checks over the new code with some files replaced. It takes a trial tree only once it needs one. */
export class Trials {
  private trialTree?: TrialTree;
  private readonly key: string;

  constructor(
    private readonly checkout: Checkout,
    private readonly trees: TreeManager,
    private readonly tree: string,
    private readonly files: FileVersion[],
  ) {
    this.key = setupKey(checkout, files);
  }

  private submodules(replacements: Replacement[]) {
    return [...this.files, ...replacements].filter(({ mode }) => mode === SUBMODULE_MODE);
  }

  private async ready(): Promise<TrialTree> {
    this.trialTree ??= await this.trees.takeTrialTree(this.checkout, this.key);
    return this.trialTree;
  }

  /** Dependencies are installed for the new code. Gives the error with which the code as replaced does not build. */
  private async prepare(trialTree: TrialTree, replacements: Replacement[]): Promise<unknown> {
    const { checkout, key } = this;
    if (setupOf(checkout.config) && !trialTree.isReadyFor(key)) {
      await trialTree.checkOut(this.tree, this.submodules([]));
      await trialTree.setUp(key);
    }
    await trialTree.checkOut(await this.treeWith(replacements), this.submodules(replacements));
    return trialTree.setUp(key).catch((error: unknown) => error);
  }

  private async treeWith(replacements: Replacement[]): Promise<string> {
    if (replacements.length === 0) return this.tree;
    const trialTree = await this.ready();
    const versions: FileVersion[] = [];
    for (const { text, ...version } of replacements)
      versions.push(text === undefined ? version : { ...version, oid: await trialTree.storeText(text) });
    return trialTree.treeWith(this.tree, versions);
  }

  async run(check: string, replacements: Replacement[], options: TrialOptions): Promise<LocalRun> {
    const trialTree = await this.ready();
    const error = await this.prepare(trialTree, replacements);
    if (error) return unpreparedRun(check, error, { isTrial: true });
    return runCheck({ ...this.checkout, launcher: trialTree.launcher }, check, { ...options, folder: trialTree.top });
  }

  /** The diff from the replacements to the work's own files. */
  async diff(replacements: Replacement[]): Promise<string> {
    return (await this.ready()).diff(await this.treeWith(replacements), this.tree);
  }

  end() {
    if (this.trialTree) this.trees.giveBack(this.trialTree);
  }
}
