import { copyFileSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listsDependencies } from '../core/proof/dependency-files.ts';
import { type FileVersion, indexInfo, isAbsent, pathsIn, SUBMODULE_MODE } from '../git/changes.ts';
import { unstagedFiles } from '../git/worktree.ts';
import { digest } from '../system/digest.ts';
import type { Env } from '../system/env.ts';
import type { Checkout } from './checkout.ts';
import { Installs } from './installs/installs.ts';
import { setupOf } from './installs/setup.ts';
import { PLAIN_CHECKOUT, writeFiles, writeSubmodules } from './write-files.ts';

const NO_REPOSITORY = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

/** What `setup` depends on. A trial tree that was set up for the same can be used as it is. */
export const setupKey = ({ config }: Checkout, files: FileVersion[]) =>
  digest(JSON.stringify([config.setup, config.copy, files.filter(({ path }) => listsDependencies(path))]));

/**
 * A folder outside the work tree in which checks run over other versions of the code. It is a repository of its own
 * that borrows the user's objects, so nothing is written to theirs.
 */
export class TrialTree {
  private readonly gitDir: string;
  private readonly index: string;
  private readonly installs: Installs;

  constructor(
    readonly top: string,
    /** The work tree whose code is tried. */
    private source: Checkout,
  ) {
    this.gitDir = join(top, '.git');
    this.index = join(this.gitDir, 'index');
    const listFiles = (...flags: string[]) => this.listFiles(...flags);
    this.installs = new Installs({ top, listFiles, keepsIgnored: false, setupLogTitle: 'setup-scratch' });
  }

  /** Whether it borrows the objects of that work tree's repository. */
  canServe({ repo }: Checkout): boolean {
    return repo.commonDir === this.source.repo.commonDir;
  }

  isReadyFor(key: string): boolean {
    return this.installs.readyFor === key;
  }

  /** Makes the source's git, which has its filters, work on the files, index and objects of this folder. */
  private get gitVariables() {
    return {
      GIT_DIR: this.source.repo.gitDir,
      GIT_WORK_TREE: this.top,
      GIT_INDEX_FILE: this.index,
      GIT_OBJECT_DIRECTORY: join(this.gitDir, 'objects'),
    };
  }

  private git(args: string[], { input, env }: { input?: string; env?: Env } = {}) {
    const git = this.source.repo.git.at(this.top);
    return git.text([...PLAIN_CHECKOUT, ...args], { input, env: { ...this.gitVariables, ...env } });
  }

  /** Makes it a repository whose HEAD is that of the source, for tests and builds that ask git. */
  async open(source: Checkout) {
    this.source = source;
    // What it has borrowed may be another work tree's, or out of date.
    if (!setupOf(source.config)) this.installs.remove();
    const { git, commonDir, config } = source.repo;
    if (!existsSync(this.gitDir)) {
      const init = ['init', '-q', '--template=', `--object-format=${config.get('extensions.objectformat') ?? 'sha1'}`];
      await git.at(this.top).text(init, { env: { ...NO_REPOSITORY, GIT_DEFAULT_REF_FORMAT: 'files' } });
      writeFileSync(join(this.gitDir, 'objects', 'info', 'alternates'), `${join(commonDir, 'objects')}\n`);
      if (existsSync(join(commonDir, 'shallow')))
        copyFileSync(join(commonDir, 'shallow'), join(this.gitDir, 'shallow'));
    }
    const [{ large }, head] = await Promise.all([
      unstagedFiles(git),
      git.maybe(['rev-parse', '-q', '--verify', 'HEAD']),
    ]);
    if (head) writeFileSync(join(this.gitDir, 'HEAD'), `${head}\n`);
    // Reading the work tree has left these out of the user's repository.
    const env = { GIT_OBJECT_DIRECTORY: join(this.gitDir, 'objects') };
    if (large.length) await git.text(['hash-object', '-w', '--', ...large], { env });
  }

  storeText(text: string): Promise<string> {
    return this.git(['hash-object', '-w', '--stdin'], { input: text });
  }

  /** A tree with some files replaced. A version that git does not have, since it was too large to keep, is passed over. */
  async treeWith(tree: string, versions: FileVersion[]): Promise<string> {
    const env = { GIT_INDEX_FILE: join(this.gitDir, 'index.draft') };
    const [found] = await Promise.all([
      this.git(['cat-file', '--batch-check'], { input: versions.map(({ oid }) => `${oid}\n`).join('') }),
      this.git(['read-tree', tree], { env }),
    ]);
    const kept = versions.filter(
      (each) => isAbsent(each) || each.mode === SUBMODULE_MODE || !found.includes(`${each.oid} missing`),
    );
    await this.git(['update-index', '-z', '--index-info'], { env, input: indexInfo(kept) });
    return this.git(['write-tree', '--missing-ok'], { env });
  }

  diff(from: string, to: string): Promise<string> {
    return this.git(['diff-tree', '-p', '-M', '--no-ext-diff', '--no-textconv', from, to]);
  }

  private async listFiles(...flags: string[]) {
    return pathsIn(await this.git(['ls-files', '-z', ...flags]));
  }

  /** Makes the files those of a tree. What an earlier run left, such as compiled files, would hide the difference. */
  async checkOut(tree: string, submodules: FileVersion[]) {
    const { git } = this.source.repo;
    const here = { folder: this.top, index: this.index };
    const isUsed = existsSync(this.index);
    await writeFiles(git.at(this.top), tree, { ...here, env: this.gitVariables });
    // Python takes compiled files for current if the source has the same size and was written in the same second.
    const installed = this.installs.paths.filter((path) => !path.endsWith('__pycache__/'));
    for (const path of isUsed ? await this.listFiles('--others', '--directory') : [])
      if (!installed.some((kept) => kept.startsWith(path) || path.startsWith(kept)))
        rmSync(join(this.top, path), { recursive: true, force: true });
    await writeSubmodules(git, submodules, here);
  }

  /** Gives the files that are checked out their `copy` and their dependencies. */
  async setUp(key: string) {
    const { git } = this.source.repo;
    if (!this.isReadyFor(key)) await this.installs.install(this.source, git.cwd, key);
    await this.installs.borrow(this.source, git);
  }
}
