/** Tells whether a private clone can be used, and saves what it can from one that cannot. */

import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Git } from '../../git/git.ts';
import { renameWhenFree } from '../../system/files.ts';
import { copyCommit } from '../repository/foreign-objects.ts';
import { LIST_REFS, packedRefs, USER_REMOTES } from '../repository/refs.ts';
import { filesUnder } from '../walk.ts';
import { HELD_FOLDER } from './folders.ts';

const GENERATION = 'loopx-generation';

export const markGeneration = (clone: string) => writeFileSync(join(clone, GENERATION), randomUUID());

/** Tells one making of the clone from the next. There is none for a clone that is gone, in whole or in part. */
export function generationOf(clone: string): string | undefined {
  const isWhole = [GENERATION, 'HEAD', 'config', 'objects', 'refs'].every((name) => existsSync(join(clone, name)));
  return (isWhole && readFileSync(join(clone, GENERATION), 'utf8')) || undefined;
}

/** Whether git's words may mean that a repository is damaged. */
export const suggestsDamage = (said: string) =>
  /bad (object|tree|config)|corrupt|is empty|broken ref|not a git repo|unable to (read|unpack)|not a (tree|valid) object|missing (blob|tree|commit|object)|invalid object/i.test(
    said,
  );

/** The user's branches, tags and remote-tracking branches as lines of `packed-refs`, or nothing if the clone is damaged. */
export async function soundRefs(git: Git, isInDoubt = false): Promise<string | undefined> {
  const { ok, stdout, stderr } = await git.run(LIST_REFS);
  if (!ok || stderr.includes('broken ref')) return undefined;
  // Without `--connectivity-only`, an old commit with an odd date would count as damage.
  if (isInDoubt && !(await git.run(['fsck', '--connectivity-only', '--no-dangling', '--no-progress'])).ok)
    return undefined;
  return packedRefs(stdout.toString(), USER_REMOTES);
}

/** Moves a damaged clone out of the way, in place of an earlier one. Gives its new path. */
export function setAside(clone: string): string | undefined {
  if (!existsSync(clone)) return undefined;
  const aside = `${clone}.old`;
  rmSync(aside, { recursive: true, force: true });
  renameWhenFree(clone, aside);
  return aside;
}

/** Copies the commits that are on no remote yet out of a damaged clone. That is removed unless one cannot be had. */
export async function salvageHeldWork(git: Git, folder: string, damaged: string) {
  const isSkipped = (path: string) => path.split('/').length > 3 && !path.endsWith(`/${HELD_FOLDER}/`);
  const notes = [...filesUnder(folder, 'goals/', isSkipped)].filter((path) => path.includes(`/${HELD_FOLDER}/`));
  const commits = notes.flatMap((path) => /"commit":"(\w+)"/.exec(readFileSync(join(folder, path), 'utf8'))?.[1] ?? []);
  const known = commits.length
    ? (await git.text(['for-each-ref', '--format=%(objectname)', 'refs/heads'])).split('\n')
    : [];
  let isAllSaved = true;
  for (const commit of commits)
    isAllSaved = (await copyCommit(git, join(damaged, 'objects'), commit, known.filter(Boolean))) && isAllSaved;
  if (isAllSaved) rmSync(damaged, { recursive: true, force: true });
}
