import { copyFileSync, existsSync, lstatSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { LoopxError, messageOf } from '../core/errors.ts';
import type { Code } from '../core/model.ts';
import type { Env } from '../system/env.ts';
import { makeFolder } from '../system/files.ts';
import { storageError } from '../system/storage-error.ts';
import { type FileVersion, indexInfo, pathsIn, SUBMODULE_MODE, versionsBefore } from './changes.ts';
import { type Git, gitMessage } from './git.ts';
import type { Repo } from './repo.ts';

/** The work tree at one moment. */
export interface WorkTreeState extends Code {
  /** The tree of HEAD. It differs from `tree` when something is not committed. */
  committed?: string;
  /** The newest entry of HEAD's reflog, which tells later which commits were made here since. */
  lastMove?: string;
}

/** Lists HEAD's reflog, newest first: the commit, the time, and after a tab what moved HEAD there. */
export const REFLOG = ['log', '--walk-reflogs', '--date=unix', '--format=%H %gd%x09%gs'];

/** A file above this size that is not committed is hashed, and not copied into the repository. */
const LARGEST_COPIED = 2 * 1024 * 1024;

const INDEX_SETTINGS = ['-c', 'core.safecrlf=false', '-c', 'core.splitIndex=false'];

let indexCopies = 0;

/** The submodules that are checked out, each with a git that runs in it. */
export async function submodulesOf(git: Git, env?: Env): Promise<{ path: string; git: Git }[]> {
  if (git.hasGitDirApart || !existsSync(join(git.cwd, '.gitmodules'))) return [];
  const entries = pathsIn(await git.text(['ls-files', '--stage', '-z'], { env }));
  return entries
    .flatMap((entry) => (entry.startsWith(SUBMODULE_MODE) ? entry.slice(entry.indexOf('\t') + 1) : []))
    .flatMap((path) => (existsSync(join(git.cwd, path, '.git')) ? { path, git: git.at(join(git.cwd, path)) } : []));
}

/** The files that are new or differ from the index, and those of them that are too large to copy. */
export async function unstagedFiles(git: Git, env?: Env) {
  const all = pathsIn(await git.text(['ls-files', '-z', '--others', '--modified', '--exclude-standard'], { env }));
  const sizeOf = (path: string) => (existsSync(join(git.cwd, path)) ? lstatSync(join(git.cwd, path)).size : 0);
  return { all, large: all.filter((path) => sizeOf(path) > LARGEST_COPIED) };
}

async function stageAll(git: Git, env: Env) {
  const { all, large } = await unstagedFiles(git, env);
  if (all.length === 0) return;
  if (git.hasGitDirApart) {
    // `git add` would start git in each submodule.
    const input = all.flatMap((path) => (path.endsWith('/') ? [] : `${path}\0`)).join('');
    return void (await git.text(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { env, input }));
  }
  const pathspecs = [':/', ...large.map((path) => `:(exclude,literal)${path}`)];
  const add = ['add', '-A', '--sparse', '--ignore-errors', '--pathspec-from-file=-', '--pathspec-file-nul'];
  const { code, stderr } = await git.run([...INDEX_SETTINGS, ...add], { env, input: pathspecs.join('\0') });
  // A nested repository with no commits has nothing that git could record. Any other failure would hide a change.
  const errors = stderr.replace(
    /^error: '(.*)' does not have a commit checked out\n(error: unable to index file '\1')?/gm,
    '',
  );
  if (code !== 0 && (code !== 1 || /^error:/m.test(errors))) throw storageError(gitMessage(stderr));
  const hashOnly = ['update-index', '--add', '--replace', '--info-only', '-z', '--stdin'];
  if (large.length) await git.text([...INDEX_SETTINGS, ...hashOnly], { env, input: `${large.join('\0')}\0` });
}

/** A submodule with changes that are not committed is entered with the id of its own files, in place of a commit. */
async function stageDirtySubmodules(git: Git, env: Env, home: string) {
  const dirty: FileVersion[] = [];
  for (const { path, git: inner } of await submodulesOf(git, env)) {
    const found = await inner.maybe(['rev-parse', '--absolute-git-dir', 'HEAD^{tree}']);
    const [gitDir, committed] = found?.split('\n') ?? [];
    const oid = gitDir && (await hashFiles(inner, gitDir, home));
    if (oid && oid !== committed) dirty.push({ path, mode: SUBMODULE_MODE, oid });
  }
  if (dirty.length)
    await git.text([...INDEX_SETTINGS, 'update-index', '-z', '--index-info'], { env, input: indexInfo(dirty) });
}

/** Hashes a work tree as `git add -A` would see it, through a copy of the index, so the user's own stays as it is. */
async function hashFiles(git: Git, gitDir: string, home: string): Promise<string> {
  const [index, copy] = [join(gitDir, 'index'), join(home, `index.${process.pid}.${indexCopies++}.tmp`)];
  try {
    makeFolder(home);
    if (existsSync(index)) {
      // Git distrusts entries as new as the index itself. A newer copy would hide an edit made in that same instant.
      const written = statSync(index).mtimeMs / 1000 - 1;
      copyFileSync(index, copy);
      utimesSync(copy, written, written);
    }
    const env = { GIT_INDEX_FILE: copy };
    await stageAll(git, env);
    await stageDirtySubmodules(git, env, home);
    return await git.text(['write-tree', '--missing-ok'], { env });
  } catch (error) {
    throw error instanceof LoopxError ? error : storageError(messageOf(error));
  } finally {
    if (existsSync(copy)) rmSync(copy);
  }
}

export async function readWorkTree({ git, gitDir, home, top }: Repo): Promise<WorkTreeState> {
  const [tree, lastMove, head] = await Promise.all([
    top ? hashFiles(git, gitDir, home) : git.text(['hash-object', '-w', '-t', 'tree', '--stdin'], { input: '' }),
    git.maybe([...REFLOG, '-1', 'HEAD', '--']),
    git.maybe(['rev-parse', 'HEAD', 'HEAD^{tree}', '--symbolic-full-name', 'HEAD']),
  ]);
  const [commit, committed, ref] = head?.split('\n') ?? [
    undefined,
    undefined,
    await git.maybe(['symbolic-ref', '-q', 'HEAD']),
  ];
  const branch = /^refs\/heads\/(.+)/.exec(ref ?? '')?.[1];
  return { branch, commit, tree, committed, lastMove };
}

export const codeOf = ({ branch, commit, tree }: WorkTreeState): Code => ({ branch, commit, tree });

export const pathsBetween = async ({ git }: Repo, from: string | undefined, to: string): Promise<string[]> =>
  (await versionsBefore(git, from, to)).map(({ path }) => path);
