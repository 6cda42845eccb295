/** Reads commits out of a repository that cannot be trusted or opened. Only its objects are used, and none of its settings. */

import type { Git, GitOptions } from '../../git/git.ts';

/** Lets one command that writes no object see those of another folder too. */
export const seeing = (objects: string): GitOptions => ({
  env: { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects) },
});

/** Copies a commit with all that `known` lacks. Each object is hashed again on the way. Returns whether it is here. */
export async function copyCommit(git: Git, objects: string, commit: string, known: string[] = []): Promise<boolean> {
  if (await git.has(commit)) return true;
  const input = [commit, ...known.map((each) => `^${each}`), ''].join('\n');
  const pack = await git.run(['pack-objects', '--revs', '--stdout', '-q'], { ...seeing(objects), input });
  return pack.ok && (await git.run(['unpack-objects', '-q'], { input: pack.stdout })).ok && git.has(commit);
}

/** Those of these commits that the repository itself has. */
export async function commitsIn(git: Git, commits: string[]): Promise<string[]> {
  if (commits.length === 0) return [];
  const found = await git.text(['cat-file', '--batch-check'], { input: `${commits.join('\n')}\n` });
  return [...found.matchAll(/^(\w+) commit /gm)].map(([, commit = '']) => commit);
}
