import { LoopxError, refused } from '../core/errors.ts';
import { SUBMODULE_MODE } from './changes.ts';
import type { Git } from './git.ts';

export interface FileChange {
  path: string;
  /** The new object. All zeros, for a file that is deleted. */
  oid: string;
  /** The object that it replaces. All zeros, for a new file. */
  oldOid: string;
  isSubmodule: boolean;
  /** The lines that it gains. A binary or very large file has none. */
  added: string[];
}

const LARGEST_FILE = 8 * 2 ** 20;
const LARGEST_DIFF = 128 * 2 ** 20;

const PLAIN_DIFF = [
  '-c',
  `core.bigFileThreshold=${LARGEST_FILE}`,
  'diff-tree',
  '-r',
  '--no-renames',
  '--no-ext-diff',
  '--no-textconv',
];

/** The lines of a file that git takes for binary. It may be text all the same: in UTF-16, or marked `-diff`. */
function linesIn(content = ''): string[] {
  const isUtf16 = /^\ufffd\ufffd(?:[^\0]\0|\0[^\0]){2}/.test(content);
  return isUtf16 || !content.includes('\0') ? content.replaceAll('\0', '').split('\n') : [];
}

/** The lines that each of these files gains. Only one file at a time is in memory. */
async function addedToBinaries(git: Git, files: { old: string; oid: string }[]): Promise<Map<string, string[]>> {
  const input = files.flatMap(({ old, oid }) => `${old}\n${oid}\n`).join('');
  const sizes = input ? await git.text(['cat-file', '--batch-check=%(objectname) %(objectsize)'], { input }) : '';
  const small = new Set(
    [...sizes.matchAll(/^(\w+) (\d+)$/gm)].flatMap(([, oid, size]) => (Number(size) <= LARGEST_FILE ? oid : [])),
  );
  const linesOf = (oid: string) => (small.has(oid) ? linesIn(git.blobs([oid])[0]) : []);
  return new Map(
    files.map(({ old, oid }) => {
      const lines = linesOf(oid);
      const before = new Set(lines.length > 0 ? linesOf(old) : []);
      return [old + oid, lines.filter((line) => !before.has(line))];
    }),
  );
}

/** What differs between two trees. */
export async function changesBetween(
  git: Git,
  from: string,
  to: string,
  mostBytes = LARGEST_DIFF,
): Promise<FileChange[]> {
  const args = [...PLAIN_DIFF, '--ignore-submodules=none', '-z', '--raw', '-p', '-U0', from, to];
  const output = await git.text(args, { mostBytes }).catch((error: unknown) => {
    if (!(error instanceof LoopxError && error.facts.most_bytes)) throw error;
    const message = `The diff is larger than the limit of ${mostBytes / 2 ** 20} MB, so nothing was pushed. Have git ignore what is generated or installed.`;
    throw refused('change_refused', message, 'git status');
  });
  const [, raw = '', patch = ''] = /^(.*?\0)\0(.*)$/s.exec(output) ?? [];
  const patches = patch.split(/(?:^|\n)diff --git /).slice(1);
  const entries = [...raw.matchAll(/:\d+ (\d+) (\w+) (\w+) (\w)\0([^\0]+)/g)];
  const files = entries.map(([, mode, old = '', oid = '', status, path = '']) => {
    // A file that changes its type is shown as a deletion and then an addition.
    const own = patches.splice(0, status === 'T' ? 2 : 1).at(-1) ?? '';
    const hunks = own.slice(Math.max(0, own.indexOf('\n@@')));
    const added = hunks.split('\n').flatMap((line) => (line.startsWith('+') ? line.slice(1) : []));
    return { path, old, oid, mode, added, isBinary: own.includes('\nBinary files ') };
  });
  const inBinaries = await addedToBinaries(
    git,
    files.filter(({ isBinary }) => isBinary),
  );
  return files.map(({ path, old, oid, mode, added }) => ({
    path,
    oid,
    oldOid: old,
    isSubmodule: mode === SUBMODULE_MODE,
    added: inBinaries.get(old + oid) ?? added,
  }));
}

/** The diff of some paths, or of all, for a person or a reviewer to read. */
export const diffText = (git: Git, from: string, to: string, paths: string[] = []) =>
  git.text(['--literal-pathspecs', ...PLAIN_DIFF, '-p', from, to, '--', ...paths]);

/** The id of the tree with no files, which differs by hash function. Git can compare with it without storing it. */
export const emptyTree = (git: Git) => git.text(['hash-object', '-t', 'tree', '--stdin'], { input: '' });
