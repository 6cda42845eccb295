/** Tells whether an agent is changing its work tree, or has changed it. Files that git ignores do not count. */

import { join } from 'node:path';
import type { Repo } from '../../git/repo.ts';
import { ageOf } from '../../system/files.ts';
import { stampOf } from '../../workspace/walk.ts';

const STATUS = [
  'status',
  '--porcelain=v2',
  '-z',
  '--branch',
  '--no-ahead-behind',
  '--no-renames',
  '-uall',
  '--ignore-submodules=dirty',
];

/** The path in an entry of that status: a changed, a conflicted or an untracked file. */
const PATH_IN_ENTRY = /^(?:1(?: \S+){7}|u(?: \S+){9}|\?) (.*)$/s;

/** Whether a file has been written lately. */
export async function changedWithin({ git, top = '' }: Repo, ms: number): Promise<boolean> {
  const changed = await git.text(['ls-files', '-z', '--modified', '--others', '--exclude-standard']);
  return changed.split('\0').some((path) => path && ageOf(join(top, path)) < ms);
}

/** A text that differs after any commit or edit, also of a file that was edited before. Nothing, if git cannot say. */
export async function treeState({ git, top = '' }: Repo): Promise<string | undefined> {
  const status = await git.maybe(STATUS, { env: { GIT_OPTIONAL_LOCKS: '0' } });
  if (status === undefined) return undefined;
  const paths = status.split('\0').flatMap((entry) => PATH_IN_ENTRY.exec(entry)?.[1] ?? []);
  return [status, ...paths.map((path) => stampOf(join(top, path)))].join('\0');
}
