/** Tells what was changed in this work tree from what only arrived in it. */

import { earliestVersions, type FileVersion, pathsIn, RAW_DIFF, versionsBefore, versionsIn } from './changes.ts';
import { CodeRemote } from './code-remote.ts';
import type { Git } from './git.ts';
import type { Repo } from './repo.ts';
import { pathsBetween, submodulesOf, type WorkTreeState } from './worktree.ts';

const MAKES_A_COMMIT =
  /^(\w+) (?:commit|cherry-pick|revert|am|.*\((?:pick|reword|squash|fixup|continue)\)|.*: Merge made)/;

const linesOf = (output = '') => output.split('\n').filter(Boolean);

/** The commits that a work tree has created, leaving out the oldest entries of its reflog. */
async function madeHere(git: Git, skipped = 0): Promise<string[]> {
  const newestFirst = linesOf(await git.maybe(['log', '--walk-reflogs', '--format=%H %gs', 'HEAD', '--']));
  return newestFirst
    .reverse()
    .slice(skipped)
    .flatMap((entry) => MAKES_A_COMMIT.exec(entry)?.[1] ?? []);
}

export interface OwnChanges {
  changed: boolean;
  /** Each file that was changed, as it was before. */
  before: FileVersion[];
}

/** What the agent itself changed since `base`. Commits that it only merged or switched to are somebody else's. */
export async function ownChanges(repo: Repo, base: WorkTreeState, now: WorkTreeState): Promise<OwnChanges> {
  const { git } = repo;
  const differing = await versionsBefore(git, base.tree, now.tree);
  if (differing.length === 0 || !now.commit || now.commit === base.commit)
    return { changed: differing.length > 0, before: differing };
  const range = ['rev-list', '--ignore-missing', now.commit, '--not', ...(base.commit ? [base.commit] : [])];
  const elsewhere = [...(now.branch ? [`--exclude=${now.branch}`] : []), '--branches', '--remotes'];
  const [all, onlyHere, made] = await Promise.all([
    git.text(range),
    git.text([...range, ...elsewhere]),
    madeHere(git, base.reflogEntries),
  ]);
  const mine = new Set([...made, ...linesOf(onlyHere)]);
  const own = linesOf(all).filter((commit) => mine.has(commit));
  const namesOnly = ['--root', '--cc', '--name-only', '--no-commit-id', ...RAW_DIFF];
  const committed = await git.text(['diff-tree', '--stdin', ...namesOnly], {
    input: own.map((commit) => `${commit}\n`).join(''),
  });
  const touched = new Set([...pathsIn(committed), ...(await pathsBetween(repo, now.committed, now.tree))]);
  const before = differing.filter(({ path }) => touched.has(path));
  return { changed: before.length > 0 || own.length > 0, before };
}

/** The submodules, at any depth, that hold a commit which was made here and is on none of their remotes. */
export async function unpushedSubmodules(git: Git): Promise<string[]> {
  const unpushed: string[] = [];
  for (const { path, git: inner } of await submodulesOf(git)) {
    const unshared = linesOf(await inner.maybe(['rev-list', 'HEAD', '--not', '--remotes']));
    if (unshared.length && (await madeHere(inner)).some((commit) => unshared.includes(commit))) unpushed.push(path);
    unpushed.push(...(await unpushedSubmodules(inner)).map((nested) => `${path}/${nested}`));
  }
  return unpushed;
}

/**
 * What the commits of the current branch change, as far as the remote's default branch and the commits in `not` lack
 * them. On the default branch itself that is nothing, unless `onDefaultToo` is set.
 */
export async function changesOnBranch(
  repo: Repo,
  { commit, branch }: WorkTreeState,
  range: { since?: string; not: string[]; onDefaultToo: boolean },
): Promise<FileVersion[]> {
  if (!commit) return [];
  const remote = `refs/remotes/${CodeRemote.nameIn(repo, branch)}/`;
  const candidates = ['HEAD', 'main', 'master'].map((name) => remote + name);
  const [defaultRef] = linesOf(
    await repo.git.text([
      'for-each-ref',
      '--format=%(if)%(symref)%(then)%(symref)%(else)%(refname)%(end)',
      ...candidates,
    ]),
  );
  if (!range.onDefaultToo && (!defaultRef || defaultRef === remote + branch)) return [];
  const input = [commit, ...[...range.not, ...(defaultRef ? [defaultRef] : [])].map((each) => `^${each}`)].join('\n');
  const oldestFirst = ['--topo-order', '--reverse', '--no-merges', ...(range.since ? [`--since=${range.since}`] : [])];
  const commits = await repo.git.text(['rev-list', '--ignore-missing', ...oldestFirst, '--stdin'], { input });
  if (!commits) return [];
  const raw = await repo.git.text(['diff-tree', '--stdin', '--root', '--no-commit-id', ...RAW_DIFF], {
    input: `${commits}\n`,
  });
  return earliestVersions(versionsIn(raw));
}
