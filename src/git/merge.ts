/** Merges and commits that need no work tree. `git merge-tree --write-tree` came with git 2.38. */

import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { randomId } from '../core/ids.ts';
import type { Env } from '../system/env.ts';
import { storageError } from '../system/storage-error.ts';
import type { Git, GitResult } from './git.ts';
import { gitMessage } from './git.ts';
import { type CommitFacts, knownCommit, rememberCommit } from './known-commits.ts';
import { mergeWithAttributes } from './merge-attributes.ts';
import { type MergeResult, resolvePlainConflicts, type Sides } from './plain-conflicts.ts';
import type { Repo } from './repo.ts';
import { isOn } from './settings.ts';

export type { MergeResult };

const STAGES = { 1: 'base', 2: 'ours', 3: 'theirs' } as const;

function readMerge({ code, stdout, stderr }: GitResult) {
  const [listing = '', ...messages] = stdout.toString().split('\0\0');
  const [tree = '', ...entries] = listing.split('\0');
  if (!tree || (code !== 0 && code !== 1)) throw storageError(gitMessage(stderr));
  const sides = new Map<string, Sides>();
  for (const entry of entries) {
    const [, mode = '', oid = '', stage, path] = /^(\d+) (\w+) ([123])\t(.+)$/s.exec(entry) ?? [];
    if (path) sides.set(path, { ...sides.get(path), [STAGES[Number(stage) as 1 | 2 | 3]]: { path, mode, oid } });
  }
  // A conflict about a folder names no file.
  const conflicts = code === 1 && sides.size === 0 ? ['a renamed folder'] : [...sides.keys()];
  return { tree, conflicts, sides, said: messages.join('') };
}

/** A merge that `isPlain` is like the one that a forge makes: it follows no `.gitattributes`, and resolves nothing. */
export async function mergeTrees(
  git: Git,
  ours: string,
  theirs: string,
  { isPlain = false } = {},
): Promise<MergeResult> {
  const args = ['merge-tree', '--write-tree', '-z', '--messages', ours, theirs];
  const plain = readMerge(await git.run(args));
  // Git names each file that both sides have changed, and attributes bear on no other.
  const asAsked = !isPlain && plain.said ? await mergeWithAttributes(git, ours, args) : undefined;
  const { said, ...merge } = asAsked ? readMerge(asAsked) : plain;
  return isPlain ? merge : resolvePlainConflicts(git, merge, (path) => said.includes(`merge binary files: ${path} (`));
}

export const treeOf = async (git: Git, commit: string) =>
  knownCommit(commit)?.tree ?? git.text(['rev-parse', `${commit}^{tree}`]);

export async function readCommit(git: Git, commit: string): Promise<CommitFacts> {
  const known = knownCommit(commit);
  if (known) return known;
  const shown = await git.text(['log', '-1', '--no-notes', '--format=%T%x00%P%x00%B', commit, '--']);
  const [tree = '', parents = '', message = ''] = shown.split('\0');
  return { tree, parents: parents.split(' ').filter(Boolean), message };
}

/** Writes a commit, signed if the user's git would sign it. No ref moves. */
export async function commitTree(
  { git, config }: Repo,
  commit: { tree: string; parents: string[]; message: string; env?: Env },
) {
  const signing = isOn(config.get('commit.gpgsign'));
  const parents = commit.parents.flatMap((parent) => ['-p', parent]);
  const made = await git.text(['commit-tree', ...(signing ? ['-S'] : []), ...parents, commit.tree], {
    input: commit.message,
    env: commit.env,
  });
  rememberCommit(made, { tree: commit.tree, parents: commit.parents, message: commit.message });
  return made;
}

/** A tree with one file replaced or added. */
export async function treeWithFile({ git, home }: Repo, tree: string, path: string, text: string): Promise<string> {
  const env = { GIT_INDEX_FILE: join(home, `index.${randomId('tree', Math.random)}.tmp`) };
  mkdirSync(home, { recursive: true });
  try {
    const blob = await git.text(['hash-object', '-w', '--stdin'], { input: text });
    await git.text(['read-tree', tree], { env });
    await git.text(['update-index', '--add', '--replace', '--cacheinfo', `100644,${blob},${path}`], { env });
    return await git.text(['write-tree'], { env });
  } finally {
    rmSync(env.GIT_INDEX_FILE, { force: true });
  }
}

const MOST_COMMITS_TRIED = 30;

/**
 * The commit by which a branch took another commit's work, if it has: by a merge, a squash or a rebase. The last two
 * leave no link, so it looks for a commit of the branch to which merging the work would add nothing.
 */
export async function mergedAs(git: Git, commit: string, branchTip: string): Promise<string | undefined> {
  if (await git.contains(branchTip, commit)) return commit;
  const changed = await git.maybe(['diff-tree', '-r', '-z', '--name-only', '--merge-base', branchTip, commit]);
  if (!changed) return undefined;
  // Only a commit that touches one of the work's files can be the one that took it.
  const paths = changed.split('\0').filter(Boolean).slice(0, 200);
  const log = ['log', '--first-parent', `-${MOST_COMMITS_TRIED}`, '--format=%H %T', `${commit}..${branchTip}`];
  const candidates = await git.text(['--literal-pathspecs', ...log, '--', ...paths]);
  for (const [candidate = '', tree] of candidates ? candidates.split('\n').map((line) => line.split(' ')) : []) {
    const merged = await mergeTrees(git, candidate, commit, { isPlain: true }).catch(() => undefined);
    if (merged?.tree === tree && merged?.conflicts.length === 0) return candidate;
  }
  return undefined;
}
