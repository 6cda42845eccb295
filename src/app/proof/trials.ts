import { type FileVersion, SUBMODULE_MODE } from '../../git/changes.ts';
import { setupOf } from '../../workspace/installs/setup.ts';
import type { TreeManager } from '../../workspace/tree-manager.ts';
import { setupKey, type TrialTree } from '../../workspace/trial-tree.ts';
import { type LocalRun, runCheck } from '../evidence/checks.ts';
import type { Session } from '../session/session.ts';

/** A file to put in place of the work's own: a version that git has, or new text. */
export type Replacement = FileVersion & { text?: string };

/** Runs checks over the new code with some files replaced. It takes a scratch tree only once it needs one. */
export class Trials {
  private scratch?: TrialTree;
  private readonly key: string;
  /** The checks that are known to be able to pass in the scratch tree. */
  private readonly passed = new Set<string>();

  constructor(
    private readonly session: Session,
    private readonly trees: TreeManager,
    private readonly tree: string,
    private readonly files: FileVersion[],
  ) {
    this.key = setupKey(session.checkout, files);
  }

  private submodules(replacements: Replacement[]) {
    return [...this.files, ...replacements].filter(({ mode }) => mode === SUBMODULE_MODE);
  }

  private async ready(): Promise<TrialTree> {
    this.scratch ??= await this.trees.takeTrialTree(this.session.checkout, this.key);
    return this.scratch;
  }

  /** The config's `setup` must run on the new code. Without one, the files need to be written only once. */
  private async checkOut(scratch: TrialTree, replacements: Replacement[]) {
    const { session, key } = this;
    const hasSetup = !!setupOf(session.config);
    if (hasSetup && !scratch.isReadyFor(key)) {
      await scratch.checkOut(this.tree, this.submodules([]));
      await scratch.setUp(key);
    }
    await scratch.checkOut(await this.treeWith(replacements), this.submodules(replacements));
    if (!hasSetup) await scratch.setUp(key);
  }

  private async treeWith(replacements: Replacement[]): Promise<string> {
    if (replacements.length === 0) return this.tree;
    const scratch = await this.ready();
    const versions: FileVersion[] = [];
    for (const { text, ...version } of replacements)
      versions.push(text === undefined ? version : { ...version, oid: await scratch.storeText(text) });
    return scratch.treeWith(this.tree, versions);
  }

  /** `purpose` goes into the name of the log. */
  async run(check: string, replacements: Replacement[], purpose: string): Promise<LocalRun & { ok: boolean }> {
    const scratch = await this.ready();
    await this.checkOut(scratch, replacements);
    const result = await runCheck(this.session, check, { folder: scratch.top, purpose });
    const ok = result.run.result === 'passed';
    if (ok) this.passed.add(check);
    return { ...result, ok };
  }

  /** The output of a check that fails in the scratch tree with nothing replaced. Its other failures there mean nothing. */
  async failureWithUnchangedWork(check: string): Promise<string | undefined> {
    if (this.passed.has(check)) return undefined;
    const { ok, run } = await this.run(check, [], 'fresh-copy');
    return ok ? undefined : run.output || run.summary;
  }

  /** The diff from the replacements to the work's own files. */
  async diff(replacements: Replacement[]): Promise<string> {
    return (await this.ready()).diff(await this.treeWith(replacements), this.tree);
  }

  end() {
    if (this.scratch) this.trees.giveBack(this.scratch);
  }
}
