import { lstatSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Git } from '../../git/git.ts';
import { statsOf } from '../../system/files.ts';
import type { Checkout } from '../checkout.ts';
import { foldersOf, isBehindLink, isUnder } from '../walk.ts';
import { borrowDependencies } from './borrow.ts';
import { Copies } from './copies.ts';
import { isReusable, kindOf } from './kinds.ts';
import { isVenv } from './python.ts';
import { runPreparation, setupOf } from './setup.ts';

interface InstalledTree {
  top: string;
  /** The untracked files and folders, ignored or not. Such a folder is not entered. */
  untracked(): Promise<string[]>;
  /** Is called when `setup` has ended. */
  afterSetup?(): void;
}

/** What a tree holds besides the files of its commit: those of `copy`, borrowed dependencies, and what `setup` and `build` made. */
export class Installs {
  /** The key with which `setup` last succeeded. */
  readyFor?: string;
  /** The paths that came from another tree. */
  readonly received = new Set<string>();
  /** Those of them that only lead to the dependencies there. */
  readonly borrowed = new Set<string>();
  /** The untracked paths that the tree has, as of the last time that it was cleaned or prepared. */
  present: string[] = [];
  /** The dependencies and the metadata that `setup` made. */
  private installed: string[] = [];
  /** `setup` makes more than those, so it runs for every commit. */
  private setupBuilds = false;
  private readonly copies: Copies;

  constructor(private readonly tree: InstalledTree) {
    this.copies = new Copies(tree.top);
  }

  private isHere = (path: string) => !!statsOf(join(this.tree.top, path), lstatSync);

  /** Removes all that is untracked, except what was received or installed, dependencies and compilers' caches. */
  async clean() {
    const { top } = this.tree;
    const outdated = this.copies.takeOutdated();
    for (const path of outdated.flatMap(({ paths }) => paths)) this.received.delete(path);
    if (outdated.some(({ needsSetup }) => needsSetup)) this.readyFor = undefined;
    const kept = new Set([...this.received, ...this.installed]);
    const holdsKept = new Set([...kept].flatMap(foldersOf));
    const sweep = (path: string): string[] => {
      if (isUnder(kept, path) || isReusable(kindOf(top, path))) return [path];
      if (holdsKept.has(path))
        return readdirSync(join(top, path), { withFileTypes: true }).flatMap((entry) =>
          sweep(path + entry.name + (entry.isDirectory() ? '/' : '')),
        );
      rmSync(join(top, path), { recursive: true, force: true });
      return [];
    };
    this.present = (await this.tree.untracked()).flatMap(sweep);
    for (const { source, path } of outdated) this.copy(source, [path]);
  }

  private receive(paths: string[]) {
    for (const path of paths) this.received.add(path);
    this.present.push(...paths);
  }

  /** Copies each path once. `clean` does so again for one that has changed on either side. */
  copy(source: string, paths: string[]) {
    const copies = paths.flatMap((path) => this.copies.add(source, path));
    this.receive(copies);
    for (const path of copies) if (isVenv(join(source, path))) this.borrowed.add(path);
  }

  /** Borrows the dependencies of another work tree, unless the config has a `setup`. */
  async borrow({ config }: Checkout, lender: Git, except?: string[]) {
    const paths = setupOf(config) ? [] : await borrowDependencies(lender, this.tree.top, except);
    for (const path of paths) this.borrowed.add(path);
    this.receive(paths);
  }

  /** Whether `setup` has to run, where `key` stands for all that its dependencies depend on. */
  private needsSetup({ config }: Checkout, key: string): boolean {
    return !!setupOf(config) && (this.setupBuilds || key !== this.readyFor || !this.installed.every(this.isHere));
  }

  private async setUp(checkout: Checkout, key: string) {
    const { top } = this.tree;
    const before = new Set(this.present);
    this.readyFor = undefined;
    try {
      await runPreparation(checkout, 'setup', top);
    } finally {
      this.tree.afterSetup?.();
      this.present = await this.tree.untracked();
    }
    this.copies.acceptSetup();
    const own = this.present.filter((path) => !isUnder(this.received, path));
    const isInstall = (path: string) => ['dependencies', 'metadata'].includes(kindOf(top, path) ?? '');
    const holdsReceived = new Set([...this.received].flatMap(foldersOf));
    this.installed = own.filter(isInstall);
    this.setupBuilds ||= own.some(
      (path) => !before.has(path) && !holdsReceived.has(path) && !isInstall(path) && kindOf(top, path) !== 'litter',
    );
    this.readyFor = key;
  }

  /** Whether `prepare` would start a command. */
  hasWork(checkout: Checkout, key: string): boolean {
    return !!checkout.config.build || this.needsSetup(checkout, key);
  }

  /** Runs `setup` if it has to, and then `build`, in a tree that has just been cleaned. */
  async prepare(checkout: Checkout, key: string) {
    if (this.needsSetup(checkout, key)) await this.setUp(checkout, key);
    if (!checkout.config.build) return;
    try {
      await runPreparation(checkout, 'build', this.tree.top);
    } finally {
      this.present = await this.tree.untracked();
    }
  }

  /** Also removes what a `setup` that failed has left of dependencies. */
  removeAll() {
    this.installed.push(...this.present.filter((path) => kindOf(this.tree.top, path) === 'dependencies'));
    this.remove();
  }

  remove() {
    const { top } = this.tree;
    // A link may stand in place of such a folder, or of one around it, and lead to the user's own files.
    for (const path of [...this.received, ...this.installed].filter((each) => !isBehindLink(top, each)))
      rmSync(join(top, path.replace(/\/$/, '')), { recursive: true, force: true });
    this.received.clear();
    this.borrowed.clear();
    this.copies.forget();
    this.installed = [];
    this.present = this.present.filter(this.isHere);
    this.readyFor = undefined;
  }
}
