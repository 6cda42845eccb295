/** Finds an agent's own change in a tree whose HEAD it has moved. */

import { type FileVersion, filesOf } from '../git/changes.ts';
import { emptyTree } from '../git/diff.ts';
import type { Git } from '../git/git.ts';
import { mergeTrees } from '../git/merge.ts';
import type { Repo } from '../git/repo.ts';
import { authorVariables } from '../git/settings.ts';
import { treeWithVersions } from '../git/snapshot.ts';
import { seeing } from './repository/foreign-objects.ts';
import type { WorkTree } from './work-tree.ts';

export interface Carried {
  tree: string;
  /** The files in which the change met what the move had taken away. They hold conflict markers. */
  conflicts: string[];
}

/** Before 2.40, git merges trees only by way of commits. */
function scratchCommit(git: Git, tree: string, parent?: string) {
  const env = authorVariables({ name: 'loopx', email: 'loopx@invalid' });
  return git.text(['commit-tree', '--no-gpg-sign', ...(parent ? ['-p', parent] : []), `${tree}^{tree}`], {
    env,
    input: '',
  });
}

/** How many lines differ in each file. A binary file counts as one. */
async function distances(git: Git, from: string, to: string): Promise<Map<string, number>> {
  const counts = await git.text(['diff-tree', '-r', '-z', '--numstat', '--no-renames', '--no-textconv', from, to]);
  return new Map(
    [...counts.matchAll(/([\d-]+)\t([\d-]+)\t([^\0]+)\0/g)].map(([, added, removed, path = '']) => [
      path,
      Number(added) + Number(removed) || 1,
    ]),
  );
}

/** Makes the change from `base` to `files` on `target`. */
async function carry(repo: Repo, files: string, base: string, target: string): Promise<Carried> {
  const { git } = repo;
  const root = await scratchCommit(git, base);
  const [ours, theirs] = await Promise.all([scratchCommit(git, target, root), scratchCommit(git, files, root)]);
  const merged = await mergeTrees(git, ours, theirs);
  if (merged.conflicts.length === 0) return merged;
  // A soft reset or an amended commit moves HEAD and leaves the files. Such a file was edited from the target's version.
  const [toBase, toTarget, versions] = await Promise.all([
    distances(git, root, files),
    distances(git, ours, files),
    filesOf(git, files),
  ]);
  const isFromTarget = ({ path }: FileVersion) =>
    merged.conflicts.includes(path) && (toTarget.get(path) ?? 0) < (toBase.get(path) ?? 0);
  const settled = versions.filter(isFromTarget);
  return {
    tree: await treeWithVersions(repo, merged.tree, settled),
    conflicts: merged.conflicts.filter((path) => !settled.some((file) => file.path === path)),
  };
}

/**
 * `files` is what the agent left. Where its HEAD no longer leads to the commits that the work must follow, its change
 * is carried over to them, so that what the move alone took away does not count. `earlier` is the Todo's own work.
 */
export async function carryOver(
  tree: WorkTree,
  files: string,
  { parents: [tip, other], earlier }: { parents: [string, ...string[]]; earlier?: string },
): Promise<Carried> {
  const { repo, inner, position } = tree;
  const { git } = repo;
  const { commit, branch, merging } = inner.position();
  const asLeft = { tree: files, conflicts: [] };
  // A repository that is damaged or replaced tells nothing, so the files count as they are.
  if (!inner.isOurs || (!commit && !branch) || (commit === position.commit && merging === position.merging))
    return asLeft;
  const heads = [commit, merging].flatMap((head) => head ?? []);
  const lacks = async (wanted: string) => {
    const missing = await git.maybe(['rev-list', '-1', wanted, '--not', ...heads, '--'], seeing(inner.objects));
    return !!missing;
  };

  let carried: Carried = asLeft;
  if (await lacks(tip)) {
    const { base = await emptyTree(git) } = await tree.agentCommits();
    carried = await carry(repo, files, base === earlier ? `${earlier}^` : base, tip);
  }
  const fork = other && (await lacks(other)) && (await git.maybe(['merge-base', tip, other]));
  if (!other || !fork) return carried;
  const merged = await carry(repo, carried.tree, fork, other);
  return { tree: merged.tree, conflicts: [...carried.conflicts, ...merged.conflicts] };
}
