import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { unique } from '../../core/model.ts';
import type { Git } from '../../git/git.ts';
import type { Checkout } from '../checkout.ts';
import { borrowDependencies } from './borrow.ts';
import { copyFiles } from './copy.ts';
import { runSetup, setupOf } from './setup.ts';

interface InstalledTree {
  top: string;
  /** What `git ls-files` lists there with these flags. */
  listFiles(...flags: string[]): Promise<string[]>;
  /** Ignored files stay there anyway, so those that `setup` makes need no record. */
  keepsIgnored: boolean;
  setupLogTitle: string;
}

/** What a tree holds besides the files of its commit: those of `copy`, borrowed dependencies, and what `setup` made. */
export class Installs {
  /** The key with which `install` last succeeded. */
  readyFor?: string;
  /** The paths that came from another tree. A folder ends in a slash. */
  private received: string[] = [];
  private madePaths: string[] = [];
  private hasCopied = false;

  constructor(private readonly tree: InstalledTree) {}

  /** The paths that appeared while `install` ran. */
  get made(): string[] {
    return this.madePaths;
  }

  /** All of it stays when the tree is cleaned, and none of it is anybody's work. */
  get paths(): string[] {
    return unique([...this.received, ...this.madePaths]);
  }

  private untracked() {
    const unignored = this.tree.keepsIgnored ? ['--exclude-standard', '--no-empty-directory'] : [];
    return this.tree.listFiles('--others', '--directory', ...unignored);
  }

  /** The copies are recorded even if git ignores them, since an agent may have git stop doing so. */
  async copy(source: string, paths: string[]) {
    copyFiles(source, this.tree.top, paths);
    const pathspecs = paths.map((path) => `:(literal)${path}`);
    this.received.push(...(await this.tree.listFiles('--others', '--directory', '--', ...pathspecs)));
  }

  /** Borrows the dependencies of another work tree, unless the config has a `setup`. */
  async borrow({ config }: Checkout, lender: Git) {
    if (!setupOf(config))
      this.received = unique([...this.received, ...(await borrowDependencies(lender, this.tree.top))]);
  }

  /** Copies from `source` the first time, and runs `setup`. `key` stands for all that its result depends on. */
  async install(checkout: Checkout, source: string | undefined, key: string) {
    const { copy = [] } = checkout.config;
    this.readyFor = undefined;
    const before = new Set(await this.untracked());
    try {
      if (source && copy.length > 0 && !this.hasCopied) await this.copy(source, copy);
      this.hasCopied = true;
      await runSetup(checkout, this.tree.top, this.tree.setupLogTitle);
      this.readyFor = key;
    } finally {
      this.madePaths = unique([...this.madePaths, ...(await this.untracked()).filter((path) => !before.has(path))]);
    }
  }

  remove() {
    for (const path of this.paths) rmSync(join(this.tree.top, path), { recursive: true, force: true });
    this.received = [];
    this.madePaths = [];
    this.hasCopied = false;
    this.readyFor = undefined;
  }
}
