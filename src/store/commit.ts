import { createHash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { oneLine } from '../core/text.ts';
import { type Git, gitMessage } from '../git/git.ts';
import { removeStaleRefLocks } from '../git/ref-lock.ts';
import { digest } from '../system/digest.ts';
import { storageError } from '../system/storage-error.ts';

/** New text by path; `undefined` deletes the file. */
export type Files = Map<string, string | undefined>;

export interface Author {
  name: string;
  email: string;
}

/** A commit to write. Its tree is the first parent's with `files` applied. */
export interface NewCommit {
  files: Files;
  message: string;
  author: Author;
  at: string;
}

/** What a receipt records of its commit: the blob at each changed path, receipts aside. */
export const changesDigest = (blobs: Iterable<[path: string, oid: string | undefined]>) =>
  digest(
    [...blobs]
      .flatMap(([path, oid]) => (path.startsWith('receipts/') ? [] : `${path} ${oid ?? '-'}`))
      .sort()
      .join('\n'),
  );

export const blobId = (text: string, algorithm: string) =>
  createHash(algorithm)
    .update(`blob ${Buffer.byteLength(text)}\0`)
    .update(text)
    .digest('hex');

/**
 * A commit that comes in a pack of its own costs one sync, where its loose objects cost ten. But `git repack -ad`
 * deletes a pack that no ref needs, so this ref holds the commit until the branch does. Git sets it before it lets go
 * of the pack. Deltas are left to the upkeep, which sees the earlier versions.
 */
const AS_PACK = ['-c', 'fastimport.unpackLimit=0', 'fast-import', '--depth=0', '--force'];
export const LATEST_REF = 'refs/loopx/latest';

/** One commit in the language of `git fast-import`, which answers with its id. */
function importCommands({ files, message, author, at }: NewCommit, parents: string[], mark: number): string {
  const data = (text: string) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const clean = (text: string) => oneLine(text).replace(/[<>]/g, '');
  const seconds = Math.max(0, Math.floor(Date.parse(at) / 1000));
  return [
    `commit ${LATEST_REF}\nmark :${mark}\n`,
    `committer ${clean(author.name)} <${clean(author.email)}> ${seconds} +0000\n`,
    data(message),
    ...parents.map((parent, index) => `${index ? 'merge' : 'from'} ${parent}\n`),
    ...[...files].map(([path, text]) =>
      text === undefined ? `D ${JSON.stringify(path)}\n` : `M 100644 inline ${JSON.stringify(path)}\n${data(text)}`,
    ),
    `\nget-mark :${mark}\n`,
  ].join('');
}

/** Writes commits with one process, the first on `parents` and each other on the one before. No branch moves. */
export function writeCommits(git: Git, parents: string[], commits: NewCommit[], { asPack = false } = {}): string[] {
  const commands = commits.map((commit, index) => importCommands(commit, index ? [] : parents, index + 1));
  const { ok, stdout, stderr } = git.runSync([...(asPack ? AS_PACK : ['fast-import']), '--quiet', '--done'], {
    input: `${commands.join('')}${asPack ? '' : `reset ${LATEST_REF}\n\n`}done\n`,
  });
  if (ok) return stdout.toString().trimEnd().split('\n');
  // Nothing else would ever remove the report, and a full disk leaves one for each try.
  const [line = '', report] = /^fast-import: dumping crash report to (.*fast_import_crash_\d+)$/m.exec(stderr) ?? [];
  if (report) rmSync(resolve(git.cwd, report), { force: true });
  if (!asPack) throw storageError(gitMessage(stderr.replace(line, '')));
  // Loose objects need no ref and no file that a killed process could have left in the way.
  removeStaleRefLocks(stderr);
  return writeCommits(git, parents, commits);
}

export const writeCommit = async (git: Git, commit: NewCommit & { parents: string[] }, options = {}) =>
  writeCommits(git, commit.parents, [commit], options)[0] as string;
