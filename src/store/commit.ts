import { createHash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { oneLine } from '../core/text.ts';
import { type Git, gitMessage } from '../git/git.ts';
import { clearRefLock } from '../git/ref-lock.ts';
import { digest } from '../system/digest.ts';
import { storageError } from '../system/storage-error.ts';

/** New text by path; `undefined` deletes the file. */
export type Files = Map<string, string | undefined>;

export interface Author {
  name: string;
  email: string;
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
const LATEST_REF = 'refs/loopx/latest';

/** Writes a commit with one process, and moves no branch. Its tree is the first parent's with `files` applied. */
export async function writeCommit(
  git: Git,
  commit: { parents: string[]; files: Files; message: string; author: Author; at: string },
  { asPack = false } = {},
): Promise<string> {
  const data = (text: string) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const clean = (text: string) => oneLine(text).replace(/[<>]/g, '');
  const stream = [
    `commit ${LATEST_REF}\nmark :1\n`,
    `committer ${clean(commit.author.name)} <${clean(commit.author.email)}> ${Math.max(0, Math.floor(Date.parse(commit.at) / 1000))} +0000\n`,
    data(commit.message),
    ...commit.parents.map((parent, index) => `${index ? 'merge' : 'from'} ${parent}\n`),
    ...[...commit.files].map(([path, text]) =>
      text === undefined ? `D ${JSON.stringify(path)}\n` : `M 100644 inline ${JSON.stringify(path)}\n${data(text)}`,
    ),
    `\nget-mark :1\n${asPack ? '' : `reset ${LATEST_REF}\n\n`}done\n`,
  ];
  const { ok, stdout, stderr } = await git.run([...(asPack ? AS_PACK : ['fast-import']), '--quiet', '--done'], {
    input: stream.join(''),
  });
  if (ok) return stdout.toString().trimEnd();
  // Nothing else would ever remove the report, and a full disk leaves one for each try.
  const [line = '', report] = /^fast-import: dumping crash report to (.*fast_import_crash_\d+)$/m.exec(stderr) ?? [];
  if (report) rmSync(resolve(git.cwd, report), { force: true });
  if (!asPack) throw storageError(gitMessage(stderr.replace(line, '')));
  // Loose objects need no ref and no file that a killed process could have left in the way.
  await clearRefLock(stderr);
  return writeCommit(git, commit);
}
