import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { LoopxError } from '../core/errors.ts';
import { type Config, unique } from '../core/model.ts';
import type { Launcher } from '../exec/launcher.ts';
import { filesOf, pathsIn } from '../git/changes.ts';
import { gitMessage } from '../git/git.ts';
import type { Repo } from '../git/repo.ts';
import { authorVariables } from '../git/settings.ts';
import { digest } from '../system/digest.ts';
import { statsOf } from '../system/files.ts';
import { storageError } from '../system/storage-error.ts';
import { type Checkout, logsIn } from './checkout.ts';
import type { PrivateClone } from './clone/private-clone.ts';
import { GivenFiles } from './installs/given-files.ts';
import { Installs } from './installs/installs.ts';
import { dueReinstall, type Reinstall } from './installs/reinstall.ts';
import { setupInputs } from './installs/setup-inputs.ts';
import { markTurn, type OpenTurn, rescueTurn, unmarkTurn } from './kept-files.ts';
import { commitsIn, copyCommit, seeing } from './repository/foreign-objects.ts';
import { InnerRepository, innerRepositoryFiles, type Position } from './repository/inner.ts';
import { isIntact, makeOuterRepository, mergeHeadOf, moveHead, outerRepository } from './repository/outer.ts';
import { type Staged, stage } from './staging.ts';
import { removeForeignRepositories, updateSubmodules } from './submodules.ts';
import { removeFolder } from './temporary-folders.ts';
import { addActivePython, launcherIn, pythonFolderOf } from './tree-launcher.ts';
import { hooksOfTree } from './user-git/hook-files.ts';
import { type InstalledHooks, readInstalledHooks, restoreInstalledHooks } from './user-git/installed-hooks.ts';
import { withUserGit } from './user-git/user-git.ts';
import { ON_ALL_CORES, submoduleCopiesIn, writeSubmodules } from './write-files.ts';

export interface WorkTreeOptions {
  config: Config;
  /** Where the config has no `setup`, the tree uses the dependency folders of the user's checkout. */
  borrowsDependencies?: boolean;
  /** Submodules are copied from the user's checkout, as they are there, and not fetched. */
  borrowsSubmodules?: boolean;
}

export interface Preparing {
  signal?: AbortSignal;
  /** Files of the user's checkout that no commit holds. */
  largeFiles?: string[];
  /** Where dependencies are borrowed: those that an agent has added, and that are installed here instead. */
  reinstalls?: Reinstall[];
  /** No submodule is checked out. */
  withoutSubmodules?: boolean;
}

const MOST_COMMITS_READ = 1000;

/**
 * A folder with the files of a commit of the private clone, for a job or for checks. It is reused, so that its
 * dependencies stay. It is made anew on first use, since a killed run may have left it in any state, and when it is damaged.
 */
export class WorkTree {
  /** loopx's own view of the tree. */
  readonly repo: Repo;
  /** The repository that everything inside the tree sees. */
  readonly inner: InnerRepository;
  /** Where loopx last put it. */
  position: Position = {};
  private installs: Installs;
  private given: GivenFiles;
  /** The generation of the private clone for which it was made. */
  private madeFor?: string;
  private turn?: OpenTurn;
  private flattened: string[] = [];
  private hooks: InstalledHooks = [];
  /** The command with which it has last installed such dependencies. */
  private reinstall?: string;

  constructor(
    private readonly clone: PrivateClone,
    readonly top: string,
    readonly options: WorkTreeOptions,
    private readonly notice: (text: string) => void,
  ) {
    this.repo = outerRepository(clone, top);
    const files = withUserGit(innerRepositoryFiles(clone.repo, { refs: clone.refs }), clone.userGit);
    this.inner = new InnerRepository(top, this.repo.gitDir, files);
    this.installs = this.newInstalls();
    this.given = new GivenFiles(top, this.installs);
  }

  private newInstalls() {
    const untracked = () => this.listFiles('--others', '--directory');
    const afterSetup = () => {
      this.inner.rememberSetup();
      for (const name of hooksOfTree(this.top)) this.clone.userGit.hooks.names.add(name);
    };
    return new Installs({ top: this.top, untracked, afterSetup });
  }

  private async listFiles(...flags: string[]): Promise<string[]> {
    return pathsIn(await this.repo.git.text(['ls-files', '-z', ...flags]));
  }

  /** Starts whatever runs in this tree. */
  get launcher(): Launcher {
    const { launcher, repo, user } = this.clone;
    const read = [
      join(repo.commonDir, 'objects'),
      join(this.repo.gitDir, 'modules'),
      ...this.clone.userGit.read,
      ...[...this.installs.borrowed].flatMap((path) => (user.top ? join(user.top, path) : [])),
    ];
    const allowed = launcher.allowing(this.options.config.sandbox);
    return launcherIn(basename(this.top).startsWith('job') ? allowed.inAgentsTree() : allowed, user.top, this.top, {
      read: read.filter((path) => existsSync(path)),
    });
  }

  /** For running the project's commands here. Their logs lie beside the tree, and outlast it. */
  checkout(signal?: AbortSignal): Checkout {
    const { repo, launcher, options } = this;
    return { repo, config: options.config, launcher, signal, newLog: logsIn(`${this.top}.logs`) };
  }

  private get isUsable(): boolean {
    return this.madeFor === this.clone.generation && isIntact(this.repo);
  }

  /** Removes the tree. What an open turn wrote is kept. */
  async remove() {
    this.rescue();
    this.madeFor = undefined;
    await Promise.all([this.top, this.repo.gitDir, pythonFolderOf(this.top)].map(removeFolder));
  }

  private rescue() {
    const said = rescueTurn(this.top, this.turn);
    this.turn = undefined;
    if (said) this.notice(said);
  }

  private async makeAnew(commit: string) {
    await this.remove();
    makeOuterRepository(this.repo);
    addActivePython(this.clone.launcher, this.clone.user.top, this.top);
    this.installs = this.newInstalls();
    moveHead(this.repo, commit);
    await this.takeFilesOf(commit);
    this.madeFor = this.clone.generation;
  }

  private async reuse(commit: string) {
    this.rescue();
    moveHead(this.repo, commit);
    await this.takeFilesOf(commit);
    await this.installs.clean();
    await removeForeignRepositories(this.repo);
  }

  /** Makes the files those of a commit. Of all else, only copies, dependencies and compilers' caches stay. */
  async checkOut(commit: string) {
    await (this.isUsable ? this.reuse(commit).catch(() => this.makeAnew(commit)) : this.makeAnew(commit));
    this.flattened = [];
    this.hooks = [];
    this.given = new GivenFiles(this.top, this.installs);
    this.show({ commit });
  }

  /** Makes the tracked files those of a commit or a tree, and leaves HEAD where it is. */
  async takeFilesOf(commit: string) {
    await this.repo.git.text([...ON_ALL_CORES, 'read-tree', '--reset', '-u', '--no-recurse-submodules', commit]);
  }

  /**
   * Writes the repository inside anew, with what loopx has staged. For a command that runs outside the sandbox it must
   * be `withoutSetup`, since an agent's code may have written those hooks and settings.
   */
  show(position: Position, { withoutSetup = false } = {}) {
    this.position = position;
    this.inner.write(position, { ignored: this.given.patterns, withoutSetup });
  }

  /** Has the repository inside hold the work as staged on its parents, which is how a hook expects it. */
  showStaged(commit: string, merging?: string) {
    restoreInstalledHooks(this.top, this.hooks);
    this.show({ commit, merging });
  }

  /** Merges into the commit that is checked out, without committing. Returns the files that are left with conflict markers. */
  async merge(other: string): Promise<string[]> {
    const { git } = this.repo;
    const attempt = async () => {
      const merge = ['merge', '--no-commit', '--no-ff', '--no-verify-signatures', other];
      const { ok, stderr } = await git.run(merge, { env: authorVariables(this.clone.author) });
      const conflicts = ok ? [] : await this.listFiles('--unmerged', '--format=%(path)');
      if (!ok && conflicts.length === 0) throw storageError(gitMessage(stderr));
      return unique(conflicts);
    };
    const { commit = '' } = this.position;
    // A file that `setup` made may stand in the way of one that the other side has.
    const conflicts = await attempt().catch(() => this.makeAnew(commit).then(attempt));
    this.show({ commit, merging: mergeHeadOf(this.repo) });
    return conflicts;
  }

  /** Resolves the conflicts in these files by taking them from a tree. */
  async resolveAs(tree: string, paths: string[]) {
    await this.repo.git.text(['--literal-pathspecs', 'checkout', tree, '--', ...paths]);
    this.show(this.position);
  }

  private async checkOutSubmodules() {
    if (!statsOf(join(this.top, '.gitmodules'), lstatSync)?.isFile()) return;
    if (!this.options.borrowsSubmodules) return updateSubmodules(this.repo, this.clone.repo.git);
    const to = submoduleCopiesIn(this.repo);
    await writeSubmodules(this.clone.user.git, await filesOf(this.repo.git, 'HEAD'), to);
  }

  /**
   * Gives the files that have just been checked out their submodules, copies, dependencies and build. Throws
   * `setup_failed` or `build_failed`.
   */
  async prepare({ signal, largeFiles = [], reinstalls = [], withoutSubmodules }: Preparing = {}) {
    const { user } = this.clone;
    const { git } = this.repo;
    if (!withoutSubmodules) await this.checkOutSubmodules();
    const borrows = this.options.borrowsDependencies && !this.options.config.setup;
    const { setup, replaces } = await dueReinstall(git, borrows ? reinstalls : []);
    if (setup !== this.reinstall) this.installs.removeAll();
    this.reinstall = setup;
    const config = setup ? { ...this.options.config, setup } : this.options.config;
    const hooks = this.clone.userGit.hooks.inProject?.untracked ?? [];
    if (user.top) this.installs.copy(user.top, [...(config.copy ?? []), ...largeFiles, ...hooks]);
    if (user.top && borrows) await this.installs.borrow(this.checkout(), user.git, replaces);
    const key = config.setup ? digest(await git.text(['ls-files', '--stage', '--', ...setupInputs(config)])) : '';
    const checkout = { ...this.checkout(signal), config };
    const hasWork = this.installs.hasWork(checkout, key);
    try {
      await this.installs.prepare(checkout, key);
    } finally {
      // What they changed in tracked files, such as a lock file, is neither in the commit nor the agent's work.
      if (hasWork) await git.run(['checkout-index', '--force', '--all', '-u']);
      this.given = new GivenFiles(this.top, this.installs);
      if (hasWork || this.installs.present.length) this.show(this.position);
      this.hooks = readInstalledHooks(this.top, (path) => this.given.has(path));
    }
  }

  /** From now until `endTurn`, what is written here is never deleted. `name` names the folder in which it would be kept. */
  beginTurn(name: string) {
    this.turn = markTurn(this.top, name);
  }

  /** The work is in a commit. */
  endTurn() {
    this.turn = undefined;
    unmarkTurn(this.top);
  }

  /** Stages all that has been written here, and nothing that the tree was given. */
  async takeStock(): Promise<Staged> {
    // Files that a deletion of the whole folder has taken must not pass for the agent's change.
    if (!this.isUsable || readdirSync(this.top).length === 0) {
      this.rescue();
      throw new LoopxError(
        'workspace_lost',
        'The workspace was deleted during the turn. The next turn gets a new one.',
      );
    }
    const staged = await stage({ repo: this.repo, inner: this.inner, given: this.given });
    this.flattened.push(...staged.flattened);
    return { ...staged, flattened: this.flattened };
  }

  /** The same, for a caller that needs only the tree. */
  async stage(): Promise<string> {
    return (await this.takeStock()).tree;
  }

  /** The commits at HEAD inside that were made there, oldest first, and the commit of the private clone that they follow. */
  async agentCommits(): Promise<{ own: { commit: string; message: string }[]; base?: string }> {
    const { git } = this.repo;
    const { commit } = this.inner.position();
    if (!commit || commit === this.position.commit) return { own: [], base: commit };
    const log = ['log', '-z', '--first-parent', `-${MOST_COMMITS_READ}`, '--no-notes', '--format=%H %B', commit, '--'];
    const line = pathsIn(await git.maybe(log, seeing(this.inner.objects))).map((entry) => ({
      commit: entry.slice(0, commit.length),
      message: entry.slice(commit.length + 1),
    }));
    const [base] = await commitsIn(
      git,
      line.map((each) => each.commit),
    );
    return { own: line.slice(0, base ? line.findIndex((each) => each.commit === base) : undefined).reverse(), base };
  }

  /** Brings a commit that was made inside into the private clone. Returns whether it is there. */
  takeCommit(commit: string): Promise<boolean> {
    return copyCommit(this.repo.git, this.inner.objects, commit, [this.position.commit ?? []].flat());
  }
}
