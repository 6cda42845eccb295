import { LoopxError, refused } from '../core/errors.ts';
import { SUBMODULE_MODE } from './changes.ts';
import type { Git } from './git.ts';

export interface FileChange {
  path: string;
  /** The new object. All zeros, for a file that is deleted. */
  oid: string;
  /** The object that it replaces. All zeros, for a new file. */
  oldOid: string;
  oldMode: string;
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
  const entries = [...raw.matchAll(/:(\d+) (\d+) (\w+) (\w+) (\w)\0([^\0]+)/g)];
  return entries.map(([, oldMode = '', mode, oldOid = '', oid = '', status, path = '']) => {
    // A file that changes its type is shown as a deletion and then an addition.
    const own = patches.splice(0, status === 'T' ? 2 : 1).at(-1) ?? '';
    const hunks = own.slice(Math.max(0, own.indexOf('\n@@')));
    const added = hunks.split('\n').flatMap((line) => (line.startsWith('+') ? line.slice(1) : []));
    return { path, oid, oldOid, oldMode, isSubmodule: mode === SUBMODULE_MODE, added };
  });
}

/** The diff of some paths, or of all, for a person or a reviewer to read. */
export const diffText = (git: Git, from: string, to: string, paths: string[] = []) =>
  git.text(['--literal-pathspecs', ...PLAIN_DIFF, '-p', from, to, '--', ...paths]);

/** The id of the tree with no files, which differs by hash function. Git can compare with it without storing it. */
export const emptyTree = (git: Git) => git.text(['hash-object', '-t', 'tree', '--stdin'], { input: '' });
