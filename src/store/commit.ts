import { createHash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { oneLine } from '../core/text.ts';
import { type Git, gitSaid, storageError } from './git.ts';

/** New text by path; `undefined` deletes the file. */
export type Files = Map<string, string | undefined>;

export interface Author {
  name: string;
  email: string;
}

export const digest = (text: string) => createHash('sha256').update(text).digest('hex').slice(0, 16);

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

/** Writes a commit with one process, and moves no ref. Its tree is the first parent's with `files` applied. */
export async function writeCommit(
  git: Git,
  commit: { parents: string[]; files: Files; message: string; author: Author; at: string },
): Promise<string> {
  const data = (text: string) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const clean = (text: string) => oneLine(text).replace(/[<>]/g, '');
  const scratch = 'refs/loopx/unwritten';
  const stream = [
    `commit ${scratch}\nmark :1\n`,
    `committer ${clean(commit.author.name)} <${clean(commit.author.email)}> ${Math.max(0, Math.floor(Date.parse(commit.at) / 1000))} +0000\n`,
    data(commit.message),
    ...commit.parents.map((parent, index) => `${index ? 'merge' : 'from'} ${parent}\n`),
    ...[...commit.files].map(([path, text]) =>
      text === undefined ? `D ${JSON.stringify(path)}\n` : `M 100644 inline ${JSON.stringify(path)}\n${data(text)}`,
    ),
    `\nget-mark :1\nreset ${scratch}\n\ndone\n`,
  ];
  const { ok, stdout, stderr } = await git.run(['fast-import', '--quiet', '--done'], { input: stream.join('') });
  if (ok) return stdout.toString().trimEnd();
  // Nothing else would ever remove the report, and a full disk leaves one for each try.
  const [line = '', report] = /^fast-import: dumping crash report to (.*fast_import_crash_\d+)$/m.exec(stderr) ?? [];
  if (report) rmSync(resolve(git.cwd, report), { force: true });
  throw storageError(gitSaid(stderr.replace(line, '')));
}
