import { existsSync, readdirSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { runSetup } from '../../app/config/setup.ts';
import type { Session } from '../../app/session/session.ts';
import { unique } from '../../core/model.ts';
import { listed } from '../../core/text.ts';
import { type Porcelain, porcelain } from '../../exec/porcelain.ts';
import { pathsIn } from '../../git/changes.ts';
import type { Git } from '../../git/git.ts';
import { openRepo } from '../../git/repo.ts';
import { authorVariables, settingsIn } from '../../git/settings.ts';
import { oneAtATime } from '../../system/one-at-a-time.ts';
import type { PrivateClone } from './private-clone.ts';
import { copyFiles, lockFilesDigest } from './set-up-files.ts';

/** Git reads the records of all work trees while it adds one, so two are never added at once. */
const adding = oneAtATime();

const GIT_TIMEOUT_MS = 600_000;
/** Whatever the user prefers, a conflict has only the markers that agents expect. */
const PLAIN_CONFLICTS = 'merge.conflictStyle=merge';

/** A work tree of the private clone. It is reused from turn to turn, so that ignored files such as installs stay. */
export class WorkTree {
  /**
   * The files of `copy`, and those of `setup` that git did not ignore. They are never committed as the agent's work.
   */
  private foreign: string[] = [];
  /** The folders among those of `setup`. */
  private setUpFolders: string[] = [];
  /** The lock files and the setup command as they were when `setup` last succeeded. */
  private setUpFor?: string;

  private constructor(
    /** A session in this work tree, with the Goal's pinned config. */
    readonly session: Session,
    readonly top: string,
    private readonly clone: PrivateClone,
  ) {}

  /** Makes it anew, since a work tree that a killed run left behind could be in any state. */
  static async create(clone: PrivateClone, goalSession: Session, top: string, commit: string): Promise<WorkTree> {
    const { git } = clone.session.repo;
    await rm(top, { recursive: true, force: true, maxRetries: 3 });
    await adding(async () => {
      await git.text(['worktree', 'add', '--force', '--force', '--detach', '--no-checkout', '--quiet', top, commit]);
    });
    const repo = await openRepo(git.at(top));
    // Git runs the project's filters here, and an agent may have written those.
    const keyless = clone.session.launcher.gitWithFilters(repo.git, {
      gitSettings: settingsIn(clone.session.options.env),
    });
    const session = goalSession.inWorkTree({ ...repo, git: keyless }, { logFolder: `${top}.logs` });
    return new WorkTree(session, top, clone);
  }

  /** Git as the agent would run it, so that filters and hooks of the project get no keys. */
  private git(): Porcelain {
    const { launcher, identity, repo } = this.session;
    const variables = authorVariables(identity.author(repo));
    return porcelain(launcher, { role: 'filter', cwd: this.top, variables, what: 'Git', timeoutMs: GIT_TIMEOUT_MS });
  }

  /** Whatever ran here has ended, so a lock that is still there was left by a killed process. */
  private clearLocks() {
    const { gitDir } = this.session.repo;
    for (const name of readdirSync(gitDir))
      if (/\.lock$|^(rebase-merge|rebase-apply|sequencer)$/.test(name))
        rmSync(join(gitDir, name), { recursive: true, force: true });
    rmSync(join(gitDir, 'reftable', 'tables.list.lock'), { force: true });
  }

  /** Makes the files those of a commit, and nothing else but what is ignored. */
  async checkOut(commit: string) {
    this.clearLocks();
    await this.git().raw(['checkout', '--force', '--detach', '--no-recurse-submodules', commit]);
    const kept = this.foreign.flatMap((path) => ['-e', `/${path.replace(/[*?[\\ ]/g, '\\$&')}`]);
    await this.session.repo.git.text(['clean', '-ffdq', ...kept]);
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
    return pathsIn(await this.session.repo.git.text(['ls-files', '-z', ...flags]));
  }

  private untracked() {
    return this.listFiles('--others', '--exclude-standard', '--directory', '--no-empty-directory');
  }

  /** Checks submodules out, which may need the user's credentials. */
  private async updateSubmodules() {
    if (!existsSync(join(this.top, '.gitmodules'))) return;
    const git = this.clone.session.repo.git.at(this.top);
    await git.text(['submodule', 'update', '--init', '--recursive', '--force', '--checkout']);
    await git.text(['submodule', 'foreach', '--quiet', '--recursive', 'git clean -ffdq']);
  }

  /** Brings the submodules, the copied files and the installs in line with the files that are here. */
  async prepare(signal?: AbortSignal) {
    await this.updateSubmodules();
    await this.setUp(signal);
  }

  /** The copies stay the user's own even if the agent has git stop ignoring them. */
  private async copy(paths: string[]) {
    if (paths.length === 0) return;
    copyFiles(this.clone.userTop, this.top, paths);
    const copies = await this.listFiles('--others', '--directory', '--', ...paths.map((path) => `:(literal)${path}`));
    this.foreign = unique([...this.foreign, ...copies]);
  }

  /** Copies files and runs `setup`, unless that was done for these lock files. */
  async setUp(signal?: AbortSignal) {
    const { config } = this.session;
    if (!config.setup && !config.copy?.length) return;
    const wanted = await lockFilesDigest(this.session.repo);
    if (wanted === this.setUpFor) return;
    const before = await this.untracked();
    try {
      if (this.setUpFor === undefined) await this.copy(config.copy ?? []);
      await runSetup(this.session.with({ signal }), this.top, `${this.top}.logs/setup.log`);
      this.setUpFor = wanted;
    } finally {
      const made = (await this.untracked()).filter((path) => !before.includes(path));
      this.foreign = unique([...this.foreign, ...made]);
      this.setUpFolders = unique([...this.setUpFolders, ...made.filter((path) => path.endsWith('/'))]);
      // What setup changed in tracked files, such as a lock file, is not the agent's work either.
      await this.session.repo.git.run(['checkout-index', '--force', '--all']);
    }
  }

  /** Git would show an agent's files in such a folder as its work, so it must be told that they are left out. */
  get setUpWarnings(): string[] {
    if (this.setUpFolders.length === 0) return [];
    return [
      `The setup command made ${listed(this.setUpFolders)}, which git does not ignore. Nothing in there is committed, not even what an agent writes.`,
    ];
  }

  /** Stages all that the agent made, and gives the tree. `base` has the files that are not its to change. */
  async stage(base: string): Promise<string> {
    this.clearLocks();
    const { git } = this.session.repo;
    // Git refuses a pathspec that names an ignored file, even one that excludes it.
    const input = this.foreign.join('\0');
    const ignored = pathsIn(input && (await git.maybe(['check-ignore', '--no-index', '-z', '--stdin'], { input })));
    const others = this.foreign.flatMap((path) => (ignored.includes(path) ? [] : `:(exclude,literal)${path}`));
    await this.git().raw(['add', '--all', '--verbose', '--', '.', ...others]);
    // The agent may have added them itself.
    if (input) await git.text(['--literal-pathspecs', 'reset', '--quiet', base, '--', ...this.foreign]);
    return git.text(['write-tree']);
  }
}

/** Has git forget the work trees whose folders are gone. */
export const pruneWorkTrees = (git: Git, gitDir: string) =>
  adding(() => git.run([`--git-dir=${gitDir}`, 'worktree', 'prune']));
