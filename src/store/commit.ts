import { createHash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { oneLine } from '../core/text.ts';
import { gitMessage } from '../git/git.ts';
import { removeStaleRefLocks } from '../git/ref-lock.ts';
import type { Repo } from '../git/repo.ts';
import { isOn } from '../git/settings.ts';
import { hasRoomForPack } from '../git/upkeep.ts';
import { digest } from '../system/digest.ts';
import { storageError } from '../system/storage-error.ts';
import { notSigned, signedCopies } from './sign.ts';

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

export const blobId = (text: string | Buffer, algorithm: string) =>
  createHash(algorithm)
    .update(`blob ${Buffer.byteLength(text)}\0`)
    .update(text)
    .digest('hex');

/**
 * Commits are written as a pack, which needs one fsync where loose objects need ten. `git repack -ad` would delete a
 * pack that no ref reaches, so LATEST_REF points at the commit until the branch does. Deltas are left to git/upkeep.ts.
 */
const AS_PACK = ['-c', 'fastimport.unpackLimit=0', 'fast-import', '--depth=0', '--force'];
export const LATEST_REF = 'refs/loopx/latest';

/** A commit's author and time, as git records them. */
function identityOf({ author, at }: NewCommit) {
  const clean = (text: string) => oneLine(text).replace(/[<>]/g, '');
  const seconds = Math.max(0, Math.floor(Date.parse(at) / 1000));
  return { name: clean(author.name), email: clean(author.email), date: `${seconds} +0000` };
}

/** One commit in the language of `git fast-import`, which answers with its id. */
function importCommands(commit: NewCommit, parents: string[], mark: number): string {
  const data = (text: string) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const { name, email, date } = identityOf(commit);
  return [
    `commit ${LATEST_REF}\nmark :${mark}\n`,
    `committer ${name} <${email}> ${date}\n`,
    data(commit.message),
    ...parents.map((parent, index) => `${index ? 'merge' : 'from'} ${parent}\n`),
    ...[...commit.files].map(([path, text]) =>
      text === undefined ? `D ${JSON.stringify(path)}\n` : `M 100644 inline ${JSON.stringify(path)}\n${data(text)}`,
    ),
    `\nget-mark :${mark}\n`,
  ].join('');
}

function importCommits(repo: Repo, commands: string, asPack: boolean): string[] {
  const { ok, stdout, stderr } = repo.git.runSync([...(asPack ? AS_PACK : ['fast-import']), '--quiet', '--done'], {
    input: `${commands}${asPack ? '' : `reset ${LATEST_REF}\n\n`}done\n`,
  });
  if (ok) return stdout.toString().trimEnd().split('\n');
  // Nothing else would ever remove the report, and a full disk leaves one for each try.
  const [line = '', report] = /^fast-import: dumping crash report to (.*fast_import_crash_\d+)$/m.exec(stderr) ?? [];
  if (report) rmSync(resolve(repo.git.cwd, report), { force: true });
  if (!asPack) throw storageError(gitMessage(stderr.replace(line, '')));
  // Loose objects need no ref and no file that a killed process could have left in the way.
  removeStaleRefLocks(stderr, repo.commonDir);
  return importCommits(repo, commands, false);
}

/**
 * Writes commits, the first on `parents` and each other on the one before, and returns their ids. No branch moves.
 * They are signed if git's config asks for that. Where the key is out of reach, as in an agent's sandbox, they stay
 * unsigned and `warnings` is told: it is for the remote to insist.
 */
export function writeCommits(repo: Repo, parents: string[], commits: NewCommit[], warnings: string[] = []): string[] {
  const commands = commits.map((commit, index) => importCommands(commit, index ? [] : parents, index + 1));
  const ids = importCommits(repo, commands.join(''), hasRoomForPack(repo));
  if (!isOn(repo.config.get('commit.gpgsign'))) return ids;
  const unsigned = commits.map((commit, index) => ({
    id: ids[index] as string,
    message: commit.message,
    ...identityOf(commit),
  }));
  const signed = signedCopies(repo.git, parents, unsigned);
  if (Array.isArray(signed)) return signed;
  warnings.push(notSigned(signed.failure));
  return ids;
}
