/** Which test files may run a piece of code: those that name it, or name a file that does. */

import { posix } from 'node:path';
import { kindOfFile } from '../core/proof/kinds-of-file.ts';
import { pathsIn } from '../git/changes.ts';
import type { Change } from './change.ts';

const MOST_ROUNDS = 6;
const MOST_NAMES = 300;

/** The word by which other files load this one. There is none where that is `..` or a crate's own tree of modules. */
function nameOf(path: string): string | undefined {
  const { dir, name, ext } = posix.parse(path);
  const folder = posix.basename(dir);
  if (ext === '.rs') return undefined;
  if (ext === '.go') return folder || undefined;
  if (!/^(index|__init__|__main__|main)$/.test(name)) return name;
  return /^(|src|lib)$/.test(folder) ? undefined : folder;
}

/** Tells whether a test file is concerned with some files of code. In doubt, every one is. */
export async function concernedWith(change: Change, code: string[]): Promise<(file: string) => boolean> {
  const { git, tree } = change;
  const reached = new Set(code);
  const asked = new Set<string | undefined>();
  for (let round = 0, latest = code; round < MOST_ROUNDS; round++) {
    const names = [...new Set(latest.map(nameOf))].filter((name) => !asked.has(name));
    if (names.length === 0) {
      const packages = new Set([...reached].filter((path) => path.endsWith('.go')).map(posix.dirname));
      return (file) => reached.has(file) || packages.has(posix.dirname(file));
    }
    for (const name of names) asked.add(name);
    if (asked.has(undefined) || asked.size > MOST_NAMES) break;
    const patterns = names.flatMap((name) => ['-e', String(name)]);
    const { code: exit, stdout } = await git.run(['grep', '-lzIwF', '--full-name', ...patterns, tree, '--']);
    if (exit !== 0 && exit !== 1) break;
    const naming = pathsIn(stdout.toString()).map((entry) => entry.slice(tree.length + 1));
    // A package's entry is loaded by the package's name.
    if (naming.some((path) => posix.basename(path) === 'package.json')) break;
    latest = naming.filter((path) => !reached.has(path) && ['code', 'test'].includes(kindOfFile(path)));
    for (const path of latest) reached.add(path);
  }
  return () => true;
}
