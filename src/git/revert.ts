import type { Git } from './git.ts';
import { type MergeResult, mergeTrees } from './merge.ts';

/**
 * The files of `tip` without what one commit of its history changed. Before git 2.40, `merge-tree` cannot be told a
 * merge base, so both sides are made children of that commit.
 */
export async function withoutCommit(git: Git, tip: string, commit: string): Promise<MergeResult> {
  const childWithFilesOf = (other: string) =>
    git.text(['commit-tree', '--no-gpg-sign', '-p', commit, '-m', 'One side of a revert', `${other}^{tree}`]);
  return mergeTrees(git, await childWithFilesOf(tip), await childWithFilesOf(`${commit}^`));
}
