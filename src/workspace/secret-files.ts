/** The secrets in files that stay on this machine, such as those of `copy`. */

import { readdirSync, readFileSync, type Stats } from 'node:fs';
import { basename, join, posix } from 'node:path';
import { secretsInFile } from '../core/secret-values.ts';
import type { Git } from '../git/git.ts';
import { statsOf } from '../system/files.ts';

/** A larger file holds data, and not settings. */
const LARGEST_FILE = 2 ** 20;
const MOST_FILES = 2000;
const INSTALLED = new Set(['.git', 'node_modules', 'site-packages']);

function textOf(file: string): string {
  try {
    const bytes = readFileSync(file);
    const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
    return encoding || !bytes.includes(0) ? new TextDecoder(encoding).decode(bytes) : '';
  } catch {
    // What cannot be read here cannot be given to an agent either.
    return '';
  }
}

/** Each turn and each write asks again, so a file is read only when it has changed. */
const read = new Map<string, { stamp: string; secrets: string[] }>();

function secretsOf(file: string, { size, mtimeMs, ctimeMs }: Stats): string[] {
  const [stamp, known] = [`${size} ${mtimeMs} ${ctimeMs}`, read.get(file)];
  const secrets = known?.stamp === stamp ? known.secrets : secretsInFile(basename(file), textOf(file));
  read.set(file, { stamp, secrets });
  return secrets;
}

/**
 * Gives each secret with the path of a file that holds it. `paths` are files and folders below `top`. Files near the top
 * come first, in case a folder has too many.
 */
export function filesBySecret(top: string, paths: string[]): Map<string, string> {
  const [queue, found] = [[...paths], new Map<string, string>()];
  for (const path of queue) {
    const stats = statsOf(join(top, path));
    if (stats?.isFile() && stats.size <= LARGEST_FILE)
      for (const secret of secretsOf(join(top, path), stats)) found.set(secret, found.get(secret) ?? path);
    if (!stats?.isDirectory() || INSTALLED.has(path.split('/').findLast(Boolean) ?? '')) continue;
    const names = readdirSync(join(top, path)).slice(0, Math.max(0, MOST_FILES - queue.length));
    queue.push(...names.map((name) => posix.join(path, name)));
  }
  return found;
}

export const secretsInFiles = (top: string, paths: string[]) => [...filesBySecret(top, paths).keys()];

const linesOf = (value: string) => value.split(/[\r\n]+/).filter((line) => line.trim());

/** Those of the values that no file of a commit holds. The others are no secret: `.env.example` has them, say. */
export function notInCommit(git: Git, commit: string, values: string[]): string[] {
  if (values.length === 0) return [];
  const search = ['grep', '-ohIF', '--no-color', '--no-line-number', '--no-column', '-f', '-', commit, '--'];
  const found = git.runSync(search, { input: `${values.flatMap(linesOf).join('\n')}\n` }).stdout.toString();
  return values.filter((value) => !linesOf(value).every((line) => found.includes(line)));
}
