/** Tells what was changed in this work tree from what only arrived in it. */

import { earliestVersions, type FileVersion, pathsIn, RAW_DIFF, versionsBefore, versionsIn } from './changes.ts';
import { CodeRemote } from './code-remote.ts';
import type { Git } from './git.ts';
import type { Repo } from './repo.ts';
import { pathsBetween, REFLOG, submodulesOf, type WorkTreeState } from './worktree.ts';

const MAKES_A_COMMIT =
  /^(\w+) \S+\t(?:commit|cherry-pick|revert|am|.*\((?:pick|reword|squash|fixup|continue)\)|.*: Merge made)/;

const linesOf = (output = '') => output.split('\n').filter(Boolean);

/** Where git keeps no reflog, a commit under this work tree's address is taken to have been made here. */
async function committedAsUser(git: Git, range: string[]): Promise<string[]> {
  const address = /<.*>/.exec((await git.maybe(['var', 'GIT_COMMITTER_IDENT'])) ?? '')?.[0];
  return address ? linesOf(await git.maybe(['rev-list', '--fixed-strings', `--committer=${address}`, ...range])) : [];
}

/** The commits that a work tree has created after `lastMove`. Those in `range` are all that the caller cares about. */
async function madeHere(git: Git, range: string[], lastMove = ''): Promise<string[]> {
  const moves = linesOf(await git.maybe([...REFLOG, 'HEAD', '--'])).reverse();
  if (moves.length === 0) return committedAsUser(git, range);
  // Git drops the oldest entries first, so if that one has gone, all that are left are newer.
  return moves.slice(moves.indexOf(lastMove) + 1).flatMap((entry) => MAKES_A_COMMIT.exec(entry)?.[1] ?? []);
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
  const range = ['--ignore-missing', now.commit, '--not', ...(base.commit ? [base.commit] : [])];
  const elsewhere = [...(now.branch ? [`--exclude=${now.branch}`] : []), '--branches', '--remotes'];
  const [all, onlyHere, made] = await Promise.all([
    git.text(['rev-list', ...range]),
    git.text(['rev-list', ...range, ...elsewhere]),
    madeHere(git, range, base.lastMove),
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
    const range = ['HEAD', '--not', '--remotes'];
    const unshared = linesOf(await inner.maybe(['rev-list', ...range]));
    if (unshared.length && (await madeHere(inner, range)).some((commit) => unshared.includes(commit)))
      unpushed.push(path);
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
