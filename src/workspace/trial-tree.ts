import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Launcher } from '../exec/launcher.ts';
import { type FileVersion, indexInfo, isAbsent, pathsIn, SUBMODULE_MODE } from '../git/changes.ts';
import { unstagedFiles } from '../git/worktree.ts';
import { digest } from '../system/digest.ts';
import type { Env } from '../system/env.ts';
import { replaceFile } from '../system/files.ts';
import type { Checkout } from './checkout.ts';
import { Installs } from './installs/installs.ts';
import { setupOf } from './installs/setup.ts';
import { isSetupInput } from './installs/setup-inputs.ts';
import { InnerRepository, innerRepositoryFiles } from './repository/inner.ts';
import { refsSeenFrom } from './repository/refs.ts';
import { removeForeignRepositories } from './submodules.ts';
import { addActivePython, launcherIn } from './tree-launcher.ts';
import { PLAIN_CHECKOUT, writeFiles, writeSubmodules } from './write-files.ts';

/** What `setup` depends on. A trial tree that was set up for the same can be used as it is. */
export function setupKey({ config }: Checkout, files: FileVersion[]) {
  const isInput = isSetupInput(config);
  return digest(JSON.stringify([config.setup, config.copy, files.filter(({ path }) => isInput(path))]));
}

/**
 * A clean tree in which checks run over versions of the code that no commit has. It borrows the objects of another
 * work tree's repository, which may be the user's, and writes nothing to that.
 */
export class TrialTree {
  readonly top: string;
  /** Holds its index and its own objects, where nothing that runs in the tree can write. */
  private readonly outer: string;
  private readonly index: string;
  private readonly objects: string;
  private readonly installs: Installs;
  private head?: string;
  private refs = '';

  constructor(
    /** Holds all of it. */
    readonly folder: string,
    /** The work tree whose code is tried. */
    private source: Checkout,
  ) {
    this.top = join(folder, 'tree');
    this.outer = join(folder, 'git');
    this.index = join(this.outer, 'index');
    this.objects = join(this.outer, 'objects');
    mkdirSync(this.top);
    replaceFile(join(this.objects, 'info', 'alternates'), `${join(source.repo.commonDir, 'objects')}\n`);
    const untracked = async () => pathsIn(await this.git(['ls-files', '-z', '--others', '--directory']));
    this.installs = new Installs({ top: this.top, untracked });
  }

  /** Whether it is whole, and borrows the objects of that work tree's repository. */
  canServe({ repo }: Checkout): boolean {
    return repo.commonDir === this.source.repo.commonDir && [this.top, this.objects].every((path) => existsSync(path));
  }

  isReadyFor(key: string): boolean {
    return this.installs.readyFor === key;
  }

  private get usersCheckout(): string | undefined {
    return this.source.launcher.policy.away?.checkout ?? this.source.repo.top;
  }

  /** Starts whatever runs in this tree. */
  get launcher(): Launcher {
    const { launcher, repo } = this.source;
    const borrowed = [...this.installs.borrowed].map((path) => join(repo.git.cwd, path));
    const read = [...(launcher.policy.reach?.read ?? []), this.objects, join(repo.commonDir, 'objects'), ...borrowed];
    // What runs here must not change the source's files, which may be in use for another commit.
    return launcherIn(new Launcher({ ...launcher.policy, reach: undefined }), this.usersCheckout, this.top, { read });
  }

  /** Makes the source's git, which has its filters, work on the files, index and objects of this folder. */
  private get gitVariables() {
    return {
      GIT_DIR: this.source.repo.gitDir,
      GIT_WORK_TREE: this.top,
      GIT_INDEX_FILE: this.index,
      GIT_OBJECT_DIRECTORY: this.objects,
    };
  }

  private git(args: string[], { input, env }: { input?: string; env?: Env } = {}) {
    const git = this.source.repo.git.at(this.top);
    return git.text([...PLAIN_CHECKOUT, ...args], { input, env: { ...this.gitVariables, ...env } });
  }

  /** Takes the HEAD and the refs of the source, for tests and builds that ask git. */
  async open(source: Checkout) {
    this.source = source;
    // What it has borrowed may be another work tree's, or out of date.
    if (!setupOf(source.config)) this.installs.remove();
    addActivePython(source.launcher, this.usersCheckout, this.top);
    const { git } = source.repo;
    const [unstaged, head, refs] = await Promise.all([
      git.hasGitDirApart ? undefined : unstagedFiles(git),
      git.maybe(['rev-parse', '-q', '--verify', 'HEAD']),
      refsSeenFrom(git),
    ]);
    this.head = head;
    this.refs = refs;
    // Reading the user's work tree has left these out of their repository.
    const env = { GIT_OBJECT_DIRECTORY: this.objects };
    if (unstaged?.large.length) await git.text(['hash-object', '-w', '--', ...unstaged.large], { env });
  }

  storeText(text: string): Promise<string> {
    return this.git(['hash-object', '-w', '--stdin'], { input: text });
  }

  /** A tree with some files replaced. A version that git does not have, since it was too large to keep, is passed over. */
  async treeWith(tree: string, versions: FileVersion[]): Promise<string> {
    const env = { GIT_INDEX_FILE: join(this.outer, 'index.draft') };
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

  /** Makes the files those of a tree. What an earlier run left, such as compiled files, would hide the difference. */
  async checkOut(tree: string, submodules: FileVersion[]) {
    const { repo } = this.source;
    const here = { folder: this.top, index: this.index };
    const isUsed = existsSync(this.index);
    await writeFiles(repo.git.at(this.top), tree, { ...here, env: this.gitVariables });
    if (isUsed) await this.installs.clean();
    const files = innerRepositoryFiles(repo, { refs: this.refs, objects: this.objects });
    new InnerRepository(this.top, this.outer, files).write({ commit: this.head });
    if (submodules.length && repo.git.hasGitDirApart) await removeForeignRepositories(repo);
    await writeSubmodules(repo.git, submodules, here);
  }

  /** Gives the files that have just been checked out their `copy`, dependencies and build. Throws `setup_failed` or `build_failed`. */
  async setUp(key: string) {
    const { source, installs, launcher } = this;
    const { git } = source.repo;
    const checkout = { ...source, launcher, newLog: (title: string) => source.newLog(`${title}-scratch`) };
    installs.copy(this.usersCheckout ?? git.cwd, source.config.copy ?? []);
    await installs.borrow(source, git);
    const hasWork = installs.hasWork(checkout, key);
    await installs.prepare(checkout, key);
    if (hasWork) await this.git(['checkout-index', '--force', '--all', '-u']);
  }
}
