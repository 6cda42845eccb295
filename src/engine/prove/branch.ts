/** What `loopx prove` asks git about the branch that is checked out. */

import { invalid } from '../../core/errors.ts';
import type { WeakenedCheck } from '../../core/proof/proof.ts';
import { clip } from '../../core/text.ts';
import type { Git } from '../../git/git.ts';
import { defaultRemote, isShallow, type Repo } from '../../git/repo.ts';
import type { Env } from '../../system/env.ts';

export interface Range {
  /** The merge base. */
  base: string;
  commit: string;
}

const commitOf = (git: Git, ref: string) =>
  git.maybe(['rev-parse', '-q', '--verify', '--end-of-options', `${ref}^{commit}`]);

/** The branch that a pull request in CI is for, or else the default branch as this clone last saw it. */
function likelyBases(repo: Repo, env: Env): string[] {
  const remote = `refs/remotes/${defaultRemote(repo) ?? 'origin'}`;
  const target = env.GITHUB_BASE_REF || env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME;
  if (target) return [`${remote}/${target}`, `refs/heads/${target}`];
  return [`${remote}/HEAD`, ...[remote, 'refs/heads'].flatMap((place) => [`${place}/main`, `${place}/master`])];
}

export async function rangeOf(repo: Repo, env: Env, typed: string | undefined): Promise<Range> {
  const { git } = repo;
  const commit = await commitOf(git, 'HEAD');
  if (!commit) throw invalid('no_commits', 'This branch has no commit to judge.', 'git commit');
  let other: string | undefined;
  for (const ref of typed === undefined ? likelyBases(repo, env) : [typed]) other ??= await commitOf(git, ref);
  const base = other && (await git.maybe(['merge-base', commit, other]));
  if (base) return { base, commit };
  const what = typed === undefined ? 'the default branch' : `"${clip(typed, 80)}"`;
  const fault = other ? `HEAD has no history in common with ${what}.` : `This clone does not have ${what}.`;
  if (!isShallow(repo)) throw invalid('invalid_input', fault, 'loopx prove --base REF');
  throw invalid(
    'invalid_input',
    `${fault} The clone is shallow. On GitHub Actions, give actions/checkout "fetch-depth: 0".`,
    `git fetch --unshallow ${defaultRemote(repo) ?? 'origin'} '+refs/heads/*:refs/remotes/${defaultRemote(repo) ?? 'origin'}/*'`,
  );
}

/** The reasons in the branch's `Loopx-Check-Change` trailers. A loss needs none if only reverts have touched its files. */
export async function reasonOnBranch(git: Git, { base, commit }: Range, weakened: WeakenedCheck[]) {
  const log = (format: string, paths: string[] = []) =>
    git.text([
      'log',
      '-z',
      `--format=${format}`,
      `${base}..${commit}`,
      '--',
      ...paths.map((path) => `:(literal)${path}`),
    ]);
  const trailers = await log('%(trailers:key=Loopx-Check-Change,valueonly,unfold)');
  const reasons = trailers.split(/[\0\n]/).filter((line) => line.trim());
  if (reasons.length) return [...new Set(reasons)].join('\n');
  const messages = (
    await log(
      '%B',
      weakened.flatMap(({ paths }) => paths),
    )
  )
    .split('\0')
    .filter(Boolean);
  const areReverts = messages.length > 0 && messages.every((text) => /^This reverts commit [\da-f]{7,}/m.test(text));
  return areReverts ? messages.map((text) => text.split('\n')[0]).join('\n') : undefined;
}
