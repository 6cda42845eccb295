/** Finds an agent's own change in a tree whose HEAD it has moved. */

import { type FileVersion, filesOf, versionsBefore } from '../git/changes.ts';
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
async function merge(git: Git, files: string, base: string, target: string): Promise<Carried> {
  const root = await scratchCommit(git, base);
  const [ours, theirs] = await Promise.all([scratchCommit(git, target, root), scratchCommit(git, files, root)]);
  return mergeTrees(git, ours, theirs);
}

/** Ends the conflicts in some files by taking these versions of them. */
async function settle(repo: Repo, { tree, conflicts }: Carried, versions: FileVersion[]): Promise<Carried> {
  const settled = versions.filter(({ path }) => conflicts.includes(path));
  return {
    tree: await treeWithVersions(repo, tree, settled),
    conflicts: conflicts.filter((path) => !settled.some((file) => file.path === path)),
  };
}

/** Merges an agent's files into `target`, where `base` is the commit on which it has worked. */
async function carry(repo: Repo, files: string, base: string, target: string): Promise<Carried> {
  const { git } = repo;
  const merged = await merge(git, files, base, target);
  if (merged.conflicts.length === 0) return merged;
  // A soft reset or an amended commit moves HEAD and leaves the files. Such a file was edited from the target's version.
  const [toBase, toTarget, versions] = await Promise.all([
    distances(git, base, files),
    distances(git, target, files),
    filesOf(git, files),
  ]);
  const isFromTarget = ({ path }: FileVersion) => (toTarget.get(path) ?? 0) < (toBase.get(path) ?? 0);
  return settle(repo, merged, versions.filter(isFromTarget));
}

/** Adds the Todo's earlier work to a change that was made on `tip`. Where the two conflict, the agent has done it anew. */
async function withEarlierWork(repo: Repo, own: Carried, tip: string, earlier: string): Promise<Carried> {
  const { git } = repo;
  const fork = (await git.maybe(['merge-base', tip, earlier])) ?? `${earlier}^`;
  const merged = await merge(git, earlier, fork, own.tree);
  const { tree, conflicts } = await settle(repo, merged, await versionsBefore(git, own.tree, tip));
  return { tree, conflicts: [...own.conflicts, ...conflicts] };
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
  const lacks = async (wanted: string, tips = heads) => {
    const missing = await git.maybe(['rev-list', '-1', wanted, '--not', ...tips, '--'], seeing(inner.objects));
    return !!missing;
  };

  let carried: Carried = asLeft;
  if (await lacks(tip)) {
    const { base = await emptyTree(git) } = await tree.agentCommits();
    carried = await carry(repo, files, base === earlier ? `${earlier}^` : base, tip);
  }
  // An agent that resets or amends means to replace the earlier work. One that only switches to another branch does not.
  const switchedTo = inner.lastSwitch();
  if (earlier && !other && switchedTo && (await lacks(earlier, [...heads, switchedTo])))
    return withEarlierWork(repo, carried, tip, earlier);
  const fork = other && (await lacks(other)) && (await git.maybe(['merge-base', tip, other]));
  if (!other || !fork) return carried;
  const merged = await carry(repo, carried.tree, fork, other);
  return { tree: merged.tree, conflicts: [...carried.conflicts, ...merged.conflicts] };
}
