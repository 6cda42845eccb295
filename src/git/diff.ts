import type { Git } from './git.ts';

export interface FileChange {
  path: string;
  /** The new object. All zeros, for a file that is deleted. */
  oid: string;
  isSubmodule: boolean;
  /** The lines that it gains. A binary or very large file has none. */
  added: string[];
}

const PLAIN_DIFF = [
  '-c',
  'core.bigFileThreshold=8m',
  'diff-tree',
  '-r',
  '--no-renames',
  '--no-ext-diff',
  '--no-textconv',
];

/** What differs between two trees, with one process. */
export async function changesBetween(git: Git, from: string, to: string): Promise<FileChange[]> {
  const output = await git.text([...PLAIN_DIFF, '--ignore-submodules=none', '-z', '--raw', '-p', '-U0', from, to]);
  const [, raw = '', patch = ''] = /^(.*?\0)\0(.*)$/s.exec(output) ?? [];
  const patches = patch.split(/^diff --git .*\n/m).slice(1);
  return [...raw.matchAll(/:\d+ (\d+) \w+ (\w+) (\w)\0([^\0]+)/g)].map(([, mode, oid = '', status, path = '']) => {
    // A file that changes its type is shown as a deletion and then an addition.
    const own = patches.splice(0, status === 'T' ? 2 : 1).at(-1) ?? '';
    const hunks = own.slice(Math.max(0, own.indexOf('\n@@')));
    const added = hunks.split('\n').flatMap((line) => (line.startsWith('+') ? line.slice(1) : []));
    return { path, oid, isSubmodule: mode === '160000', added };
  });
}

/** The diff of some paths, or of all, for a person or a reviewer to read. */
export const diffText = (git: Git, from: string, to: string, paths: string[] = []) =>
  git.text(['--literal-pathspecs', ...PLAIN_DIFF, '-p', from, to, '--', ...paths]);
