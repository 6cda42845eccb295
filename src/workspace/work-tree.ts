import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../core/model.ts';
import { unique } from '../core/model.ts';
import { DEPENDENCY_FILES } from '../core/proof/dependency-files.ts';
import { listed } from '../core/text.ts';
import { type Porcelain, porcelain } from '../exec/porcelain.ts';
import { filesOf, pathsIn } from '../git/changes.ts';
import type { Repo } from '../git/repo.ts';
import { authorVariables } from '../git/settings.ts';
import { digest } from '../system/digest.ts';
import { type Checkout, logsIn } from './checkout.ts';
import { addLinkedTree, restoreGitLink } from './clone/linked-trees.ts';
import type { PrivateClone } from './clone/private-clone.ts';
import { Installs } from './installs/installs.ts';
import { writeSubmodules } from './write-files.ts';

const GIT_TIMEOUT_MS = 600_000;
/** Whatever the user prefers, a conflict has only the markers that agents expect. */
const PLAIN_CONFLICTS = 'merge.conflictStyle=merge';

export interface WorkTreeOptions {
  config: Config;
  /** Where the config has no `setup`, the tree uses the dependency folders of the user's checkout. */
  borrowsDependencies?: boolean;
  /** Submodules are copied from the user's checkout, as they are there, and not fetched. */
  borrowsSubmodules?: boolean;
}

/** A work tree of the private clone. It is reused from turn to turn, so that ignored files such as installs stay. */
export class WorkTree {
  private readonly installs: Installs;

  private constructor(
    readonly top: string,
    readonly repo: Repo,
    private readonly clone: PrivateClone,
    readonly options: WorkTreeOptions,
  ) {
    const listFiles = (...flags: string[]) => this.listFiles(...flags);
    this.installs = new Installs({ top, listFiles, keepsIgnored: true, setupLogTitle: 'setup' });
  }

  /** `top` must not exist. */
  static async create(clone: PrivateClone, top: string, commit: string, options: WorkTreeOptions): Promise<WorkTree> {
    const repo = await addLinkedTree(clone.repo, top, commit);
    const git = clone.launcher.gitWithFilters(repo.git, { gitSettings: clone.gitSettings });
    return new WorkTree(top, { ...repo, git }, clone, options);
  }

  /** For running the project's commands here. Their logs lie beside the tree, and outlast it. */
  checkout(signal?: AbortSignal): Checkout {
    const { repo, clone, options } = this;
    return { repo, config: options.config, launcher: clone.launcher, signal, newLog: logsIn(`${this.top}.logs`) };
  }

  /** Git as the agent would run it, with the project's filters and hooks. */
  private git(): Porcelain {
    const { launcher, author } = this.clone;
    const variables = authorVariables(author);
    return porcelain(launcher, { role: 'filter', cwd: this.top, variables, what: 'Git', timeoutMs: GIT_TIMEOUT_MS });
  }

  /** Must be called once an agent has ended here, before git runs again. */
  restoreGitLink() {
    restoreGitLink(this.repo);
  }

  /** Whatever ran here has ended, so a lock that is still there was left by a killed process. */
  private clearLocks() {
    const { gitDir } = this.repo;
    for (const name of readdirSync(gitDir))
      if (/\.lock$|^(rebase-merge|rebase-apply|sequencer)$/.test(name))
        rmSync(join(gitDir, name), { recursive: true, force: true });
    rmSync(join(gitDir, 'reftable', 'tables.list.lock'), { force: true });
  }

  /** Makes the files those of a commit, and nothing else but what is ignored. */
  async checkOut(commit: string) {
    this.clearLocks();
    await this.git().raw(['checkout', '--force', '--detach', '--no-recurse-submodules', commit]);
    const kept = this.installs.paths.flatMap((path) => ['-e', `/${path.replace(/[*?[\\ ]/g, '\\$&')}`]);
    await this.repo.git.text(['clean', '-ffdq', ...kept]);
  }

  /** Makes the files those of a commit, and leaves HEAD where it is. */
  async takeFilesOf(commit: string) {
    await this.repo.git.text(['read-tree', '--reset', '-u', '--no-recurse-submodules', commit]);
  }

  /** Merges without committing. Returns the files that are left with conflict markers. */
  async merge(commit: string): Promise<string[]> {
    const merge = ['merge', '--no-commit', '--no-ff', '--no-verify-signatures', '--no-rerere-autoupdate', commit];
    const failure = await this.git()
      .raw(['-c', PLAIN_CONFLICTS, ...merge])
      .then(
        () => undefined,
        (error: unknown) => error,
      );
    const conflicts = failure ? await this.listFiles('--unmerged', '--format=%(path)') : [];
    if (failure && conflicts.length === 0) throw failure;
    return unique(conflicts);
  }

  private async listFiles(...flags: string[]): Promise<string[]> {
    return pathsIn(await this.repo.git.text(['ls-files', '-z', ...flags]));
  }

  /** Checks submodules out, which may need the user's credentials. */
  private async updateSubmodules() {
    if (!existsSync(join(this.top, '.gitmodules'))) return;
    if (this.options.borrowsSubmodules)
      return writeSubmodules(this.clone.user.git, await filesOf(this.repo.git, 'HEAD'), {
        folder: this.top,
        index: join(this.repo.gitDir, 'submodule-index'),
      });
    const git = this.clone.repo.git.at(this.top);
    await git.text(['submodule', 'update', '--init', '--recursive', '--force', '--checkout']);
    await git.text(['submodule', 'foreach', '--quiet', '--recursive', 'git clean -ffdq']);
  }

  /**
   * Brings the submodules, the copied files and the installs in line with the files that are here. `largeFiles` are
   * files of the user's checkout that no commit holds.
   */
  async prepare(signal?: AbortSignal, largeFiles: string[] = []) {
    if (largeFiles.length && this.clone.user.top) await this.installs.copy(this.clone.user.top, largeFiles);
    await this.updateSubmodules();
    await this.setUp(signal);
  }

  /** Changes when a lock file or a manifest does, as staged. */
  private async dependenciesDigest() {
    const pathspecs = DEPENDENCY_FILES.map((name) => `:(glob)**/${name}`);
    return digest(await this.repo.git.text(['ls-files', '--stage', '--', ...pathspecs]));
  }

  /** Copies files and runs `setup`, unless that was done for these lock files. */
  private async install(checkout: Checkout) {
    const key = await this.dependenciesDigest();
    if (key === this.installs.readyFor) return;
    try {
      await this.installs.install(checkout, this.clone.user.top, key);
    } finally {
      // What setup changed in tracked files, such as a lock file, is not the agent's work either.
      await this.repo.git.run(['checkout-index', '--force', '--all']);
    }
  }

  /** Gives the files that are here their `copy` and their dependencies. */
  async setUp(signal?: AbortSignal) {
    const { config, borrowsDependencies } = this.options;
    const { user } = this.clone;
    const checkout = this.checkout(signal);
    if (config.setup || config.copy?.length) await this.install(checkout);
    if (borrowsDependencies && user.top) await this.installs.borrow(checkout, user.git);
  }

  /** Git would show an agent's files in such a folder as its work, so it must be told that they are left out. */
  get setUpWarnings(): string[] {
    const folders = this.installs.made.filter((path) => path.endsWith('/'));
    if (folders.length === 0) return [];
    return [
      `The setup command made ${listed(folders)}, which git does not ignore. Nothing in there is committed, not even what an agent writes.`,
    ];
  }

  /** Stages all that the agent made, and nothing of the installs, and gives the tree. `base` has the files that are not its to change. */
  async stage(base: string): Promise<string> {
    this.clearLocks();
    const { git } = this.repo;
    // Git refuses a pathspec that names an ignored file, even one that excludes it.
    const input = this.installs.paths.join('\0');
    const ignored = pathsIn(input && (await git.maybe(['check-ignore', '--no-index', '-z', '--stdin'], { input })));
    const others = this.installs.paths.flatMap((path) => (ignored.includes(path) ? [] : `:(exclude,literal)${path}`));
    await this.git().raw(['add', '--all', '--verbose', '--', '.', ...others]);
    // The agent may have added them itself.
    if (input) await git.text(['--literal-pathspecs', 'reset', '--quiet', base, '--', ...this.installs.paths]);
    return git.text(['write-tree']);
  }
}
