import { copyFileSync, cpSync, existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { listsDependencies } from '../../core/proof/dependency-files.ts';
import { type FileVersion, filesOf, indexInfo, isAbsent, pathsIn, SUBMODULE_MODE } from '../../git/changes.ts';
import type { Git } from '../../git/git.ts';
import { unstagedFiles } from '../../git/worktree.ts';
import { digest } from '../../system/digest.ts';
import type { Env } from '../../system/env.ts';
import { isWithin } from '../../system/paths.ts';
import { runSetup, setupOf } from '../config/setup.ts';
import { emptyLog } from '../evidence/checks.ts';
import type { Session } from '../session/session.ts';

/** The user's settings for their own work tree must not leave files out of this one, or watch it. */
const PLAIN_CHECKOUT = ['sparseCheckout', 'splitIndex', 'fsmonitor', 'untrackedCache'].flatMap((name) => [
  '-c',
  `core.${name}=false`,
]);

const ON_ALL_CORES = ['-c', 'checkout.workers=0'];

const NO_REPOSITORY = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

/** Ignored folders that hold a project's dependencies. */
const INSTALLS = /(^|\/)(node_modules|\.?venv|vendor)\/?$/;

/** What `setup` depends on. A scratch tree that was set up for the same can be used as it is. */
export const setupKey = ({ config, repo }: Session, files: FileVersion[]) =>
  digest(JSON.stringify([config.setup ?? repo.top, config.copy, files.filter(({ path }) => listsDependencies(path))]));

/** Copies submodules out of their repositories, at the versions that a tree names. */
async function checkOutSubmodules(source: Git, top: string, files: FileVersion[], index: string) {
  for (const { path, oid, mode } of files) {
    if (mode !== SUBMODULE_MODE || !existsSync(join(source.cwd, path, '.git'))) continue;
    const [git, folder] = [source.at(join(source.cwd, path)), join(top, path)];
    const env = { GIT_INDEX_FILE: `${index}.${digest(path)}`, GIT_WORK_TREE: folder };
    mkdirSync(folder, { recursive: true });
    await git.text([...PLAIN_CHECKOUT, 'read-tree', '--reset', '-u', '--no-recurse-submodules', oid], { env });
    await checkOutSubmodules(git, folder, await filesOf(git, oid), env.GIT_INDEX_FILE);
  }
}

/**
 * A folder outside the work tree in which checks run over other versions of the code. It is a repository of its own
 * that borrows the user's objects, so nothing is written to theirs.
 */
export class ScratchTree {
  /** The `setupKey` for which it is ready. */
  readyFor?: string;
  /** What `copy` and `setup` put here. Anything else that is not in git is removed between runs. */
  private installed: string[] = [];
  private readonly gitDir: string;

  constructor(readonly top: string) {
    this.gitDir = join(top, '.git');
  }

  /** Runs the user's git, which has their filters, on the files, index and objects of this folder. */
  private git({ repo }: Session, args: string[], { input, env }: { input?: string; env?: Env } = {}) {
    const here = {
      GIT_DIR: repo.gitDir,
      GIT_WORK_TREE: this.top,
      GIT_INDEX_FILE: join(this.gitDir, 'index'),
      GIT_OBJECT_DIRECTORY: join(this.gitDir, 'objects'),
    };
    return repo.git.at(this.top).text([...PLAIN_CHECKOUT, ...args], { input, env: { ...here, ...env } });
  }

  /** Makes it a repository whose HEAD is that of the session, for tests and builds that ask git. */
  async open(session: Session) {
    const { git, commonDir, config } = session.repo;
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

  storeText(session: Session, text: string): Promise<string> {
    return this.git(session, ['hash-object', '-w', '--stdin'], { input: text });
  }

  /** A tree with some files replaced. A version that git does not have, since it was too large to keep, is passed over. */
  async treeWith(session: Session, tree: string, versions: FileVersion[]): Promise<string> {
    const env = { GIT_INDEX_FILE: join(this.gitDir, 'index.draft') };
    const [found] = await Promise.all([
      this.git(session, ['cat-file', '--batch-check'], { input: versions.map(({ oid }) => `${oid}\n`).join('') }),
      this.git(session, ['read-tree', tree], { env }),
    ]);
    const kept = versions.filter(
      (each) => isAbsent(each) || each.mode === SUBMODULE_MODE || !found.includes(`${each.oid} missing`),
    );
    await this.git(session, ['update-index', '-z', '--index-info'], { env, input: indexInfo(kept) });
    return this.git(session, ['write-tree', '--missing-ok'], { env });
  }

  diff(session: Session, from: string, to: string): Promise<string> {
    return this.git(session, ['diff-tree', '-p', '-M', '--no-ext-diff', '--no-textconv', from, to]);
  }

  private async untracked(session: Session) {
    return pathsIn(await this.git(session, ['ls-files', '-z', '--others', '--directory']));
  }

  /** Makes the files those of a tree. What an earlier run left, such as compiled files, would hide the difference. */
  async checkOut(session: Session, tree: string, submodules: FileVersion[]) {
    const isUsed = existsSync(join(this.gitDir, 'index'));
    await this.git(session, [...ON_ALL_CORES, 'read-tree', '--reset', '-u', '--no-recurse-submodules', tree]);
    for (const path of isUsed ? await this.untracked(session) : [])
      if (!this.installed.some((kept) => kept.startsWith(path) || path.startsWith(kept)))
        rmSync(join(this.top, path), { recursive: true, force: true });
    await checkOutSubmodules(session.repo.git, this.top, submodules, join(this.gitDir, 'index'));
  }

  /** With no `setup` to run, the dependencies are those of the work tree. */
  private async linkInstalls({ repo: { git } }: Session) {
    const ignored = pathsIn(
      await git.text(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']),
    );
    for (const path of ignored.filter((each) => INSTALLS.test(each))) {
      const link = resolve(this.top, path);
      if (existsSync(dirname(link)) && !existsSync(link)) symlinkSync(resolve(git.cwd, path), link, 'junction');
    }
  }

  /** Copies what the config lists and runs its `setup`, on the files that are checked out. */
  async setUp(session: Session, key: string) {
    const { config, repo } = session;
    this.readyFor = undefined;
    for (const path of config.copy ?? []) {
      const [from, to] = [resolve(repo.git.cwd, path), resolve(this.top, path)];
      if (existsSync(from) && isWithin(this.top, to))
        cpSync(from, to, { recursive: true, force: false, verbatimSymlinks: true });
    }
    if (setupOf(config)) await runSetup(session, this.top, emptyLog(session, 'setup-scratch'));
    else await this.linkInstalls(session);
    // Python takes compiled files for current if the source has the same size and was written in the same second.
    this.installed = (await this.untracked(session)).filter((path) => !path.endsWith('__pycache__/'));
    this.readyFor = key;
  }
}
