/** Merges and commits that need no work tree. `git merge-tree --write-tree` came with git 2.38. */

import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { randomId } from '../core/ids.ts';
import type { Env } from '../system/env.ts';
import { storageError } from '../system/storage-error.ts';
import type { Git } from './git.ts';
import { gitMessage } from './git.ts';
import { runMerge } from './merge-attributes.ts';
import type { Repo } from './repo.ts';
import { isOn } from './settings.ts';

export interface MergeResult {
  /** With conflicts, it holds their markers. */
  tree: string;
  conflicts: string[];
}

/** A merge that `isPlain` follows no `.gitattributes`, like the one that a forge makes. */
export async function mergeTrees(
  git: Git,
  ours: string,
  theirs: string,
  { isPlain = false } = {},
): Promise<MergeResult> {
  const merge = ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', ours, theirs];
  const { code, stdout, stderr } = await (isPlain ? git.run(merge) : runMerge(git, ours, merge));
  const [tree = '', ...conflicts] = stdout.toString().split('\0').filter(Boolean);
  if (!tree || (code !== 0 && code !== 1)) throw storageError(gitMessage(stderr));
  // A conflict about a folder names no file.
  return { tree, conflicts: code === 1 && conflicts.length === 0 ? ['a renamed folder'] : conflicts };
}

export const treeOf = (git: Git, commit: string) => git.text(['rev-parse', `${commit}^{tree}`]);

/** Writes a commit, signed if the user's git would sign it. No ref moves. */
export async function commitTree(
  { git, config }: Repo,
  commit: { tree: string; parents: string[]; message: string; env?: Env },
) {
  const signing = isOn(config.get('commit.gpgsign'));
  const parents = commit.parents.flatMap((parent) => ['-p', parent]);
  return git.text(['commit-tree', ...(signing ? ['-S'] : []), ...parents, commit.tree], {
    input: commit.message,
    env: commit.env,
  });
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
