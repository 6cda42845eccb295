/**
 * How an agent job gets loopx with nothing published. Set-up pushes the running program to the repository as one
 * commit, under a ref that clones do not fetch, and the workflow names that commit.
 */

import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { refused } from '../../../core/errors.ts';
import { QUIET_FETCH } from '../../../git/fetch.ts';
import { type Git, gitMessage } from '../../../git/git.ts';

export const PROGRAM_ENTRY = 'cli.cjs';

export const programRef = (commit: string) => `refs/loopx/programs/${commit}`;

/** With a fixed author and time, the same build gives the same commit on every machine. */
const IDENTITY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'loopx'],
    [`GIT_${role}_EMAIL`, 'loopx@ci.invalid'],
    [`GIT_${role}_DATE`, '@1000000000 +0000'],
  ]),
);

/** Commits the command line in a build folder, with its licence notices. No ref moves. */
export async function commitProgram(git: Git, dist: string): Promise<string> {
  const names = readdirSync(dist).filter((name) => /^cli.*\.cjs$|^THIRD-PARTY/.test(name));
  const input = names.map((name) => `${join(dist, name)}\n`).join('');
  const blobs = (await git.text(['hash-object', '-w', '--no-filters', '--stdin-paths'], { input })).split('\n');
  const entries = names.map((name, index) => `100644 blob ${blobs[index]}\t${name}\n`);
  const tree = await git.text(['mktree'], { input: entries.join('') });
  const message = 'The loopx that agent jobs run';
  return git.text(['-c', 'i18n.commitEncoding=UTF-8', 'commit-tree', '--no-gpg-sign', '-m', message, tree], {
    env: IDENTITY,
  });
}

/** Writes the files of that commit into a folder. The commit's id vouches for them, whatever the ref points at. */
export async function fetchProgram(git: Git, commit: string, folder: string) {
  const fetched = await git.run([...QUIET_FETCH, '--', 'origin', programRef(commit)], { network: true });
  if (!(await git.has(commit)))
    throw refused(
      'program_missing',
      `The repository does not hold the loopx that the workflow names (${programRef(commit)}). Run "loopx github setup" again. ${gitMessage(fetched.stderr)}`,
      'loopx github setup',
    );
  const names = (await git.text(['ls-tree', '--name-only', commit])).split('\n');
  const texts = git.blobs(names.map((name) => `${commit}:${name}`));
  mkdirSync(folder, { recursive: true });
  for (const [index, name] of names.entries()) writeFileSync(join(folder, basename(name)), texts[index] ?? '');
}
