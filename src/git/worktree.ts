import { copyFileSync, existsSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { LoopxError, messageOf } from '../core/errors.ts';
import type { Code } from '../core/model.ts';
import { makeFolder } from '../system/files.ts';
import { storageError } from '../system/storage-error.ts';
import { gitMessage } from './git.ts';
import type { Repo } from './repo.ts';

/** The work tree at one moment. */
export interface WorkTreeState extends Code {
  /** The tree of HEAD. It differs from `tree` when something is not committed. */
  committed?: string;
  /** The length of HEAD's reflog, which tells later which commits were made here since. */
  reflog: number;
}

const reflogOf = ({ gitDir }: Repo) => join(gitDir, 'logs', 'HEAD');
let scratchFiles = 0;

/** Hashes the work tree as `git add -A` would see it, through a copy of the index, so the user's own stays as it is. */
async function hashTree({ git, gitDir, home, top }: Repo): Promise<string> {
  if (!top) return git.text(['hash-object', '-w', '-t', 'tree', '--stdin'], { input: '' });
  const [index, copy] = [join(gitDir, 'index'), join(home, `index.${process.pid}.${scratchFiles++}.tmp`)];
  try {
    makeFolder(home);
    if (existsSync(index)) {
      // Git distrusts entries as new as the index itself. A newer copy would hide an edit made in that same instant.
      const written = statSync(index).mtimeMs / 1000 - 1;
      copyFileSync(index, copy);
      utimesSync(copy, written, written);
    }
    const env = { GIT_INDEX_FILE: copy };
    const settings = ['-c', 'core.safecrlf=false', '-c', 'core.splitIndex=false'];
    const { code, stderr } = await git.run([...settings, 'add', '-A', '--sparse', '--ignore-errors'], { env });
    // A nested repository with no commits has nothing that git could record. Any other failure would hide a change.
    const errors = stderr.replace(
      /^error: '(.*)' does not have a commit checked out\n(error: unable to index file '\1')?/gm,
      '',
    );
    if (code !== 0 && (code !== 1 || /^error:/m.test(errors))) throw storageError(gitMessage(stderr));
    return await git.text(['write-tree'], { env });
  } catch (error) {
    throw error instanceof LoopxError ? error : storageError(messageOf(error));
  } finally {
    if (existsSync(copy)) rmSync(copy);
  }
}

export async function readWorkTree(repo: Repo): Promise<WorkTreeState> {
  const [tree, head] = await Promise.all([
    hashTree(repo),
    repo.git.maybe(['rev-parse', 'HEAD', 'HEAD^{tree}', '--symbolic-full-name', 'HEAD']),
  ]);
  const [commit, committed, ref] = head?.split('\n') ?? [
    undefined,
    undefined,
    await repo.git.maybe(['symbolic-ref', '-q', 'HEAD']),
  ];
  const reflog = statSync(reflogOf(repo), { throwIfNoEntry: false })?.size ?? 0;
  return { branch: /^refs\/heads\/(.+)/.exec(ref ?? '')?.[1], commit, tree, committed, reflog };
}

export const codeOf = ({ branch, commit, tree }: WorkTreeState): Code => ({ branch, commit, tree });

const names = (output = '') => output.split('\0').filter(Boolean);

export async function pathsBetween({ git }: Repo, from: string | undefined, to: string): Promise<string[]> {
  if (from === to) return [];
  const changed = from && (await git.maybe(['diff-tree', '-r', '-z', '--name-only', '--no-renames', from, to]));
  return names(changed ?? (await git.text(['ls-tree', '-r', '-z', '--name-only', to])));
}

/** The commits that this work tree created after its reflog had a given length. */
function madeHere(repo: Repo, since: number): Set<string> {
  const log = existsSync(reflogOf(repo)) ? readFileSync(reflogOf(repo)).subarray(since).toString() : '';
  const made =
    /^\w+ (\w+) [^\t]*\t(?:commit|cherry-pick|revert|am|.*\((?:pick|reword|squash|fixup|continue)\)|.*: Merge made)/gm;
  return new Set([...log.matchAll(made)].map(([, commit = '']) => commit));
}

/** What the agent itself changed since `base`. Commits that it only merged or switched to are somebody else's. */
export async function ownChanges(
  repo: Repo,
  base: WorkTreeState,
  now: WorkTreeState,
): Promise<{ changed: boolean; paths: string[] }> {
  const differing = await pathsBetween(repo, base.tree, now.tree);
  if (differing.length === 0 || !now.commit || now.commit === base.commit)
    return { changed: differing.length > 0, paths: differing };
  const { git } = repo;
  const range = ['rev-list', '--ignore-missing', now.commit, '--not', ...(base.commit ? [base.commit] : [])];
  const elsewhere = [...(now.branch ? [`--exclude=${now.branch}`] : []), '--branches', '--remotes'];
  const [all, onlyHere] = (await Promise.all([git.text(range), git.text([...range, ...elsewhere])])).map((list) =>
    list.split('\n').filter(Boolean),
  );
  const mine = new Set([...madeHere(repo, base.reflog), ...(onlyHere ?? [])]);
  const own = all?.filter((commit) => mine.has(commit)) ?? [];
  const committed = await git.text(
    ['diff-tree', '--stdin', '-r', '-z', '--root', '--cc', '--name-only', '--no-renames', '--no-commit-id'],
    { input: own.map((commit) => `${commit}\n`).join('') },
  );
  const touched = new Set([...names(committed), ...(await pathsBetween(repo, now.committed, now.tree))]);
  const paths = differing.filter((path) => touched.has(path));
  return { changed: paths.length > 0 || own.length > 0, paths };
}
