/** The files that differ between two versions of the code. Their lines are read apart, and only when they are wanted. */

import { parsePatch, type StructuredPatchHunk } from 'diff';
import type { ChangedFile } from '../../core/model.ts';
import type { CodeSource } from './source.ts';

export interface Versions {
  from: string;
  to: string;
}

export interface DiffFile extends ChangedFile {
  /** Its earlier name, if it was renamed. */
  oldPath?: string;
  /** As git writes them. That of an absent file is all zeros. */
  oldMode: string;
  mode: string;
  /** Git does not compare it by lines. That also holds for a file of more than 1 MB. */
  isBinary: boolean;
}

export interface Hunk extends StructuredPatchHunk {
  /** The function or section that it is in, as git guesses it. */
  heading: string;
}

const DIFF_TREE = ['-c', 'core.bigFileThreshold=1m', 'diff-tree', '-r', '-z', '-M', '--raw'];
const PLAIN = ['--no-ext-diff', '--no-textconv', '--ignore-submodules=none'];
const MOST_BYTES = 128 * 2 ** 20;

const RAW_ENTRY = /:(\d+) (\d+) \w+ \w+ (?:R\d*\0([^\0]+)|(\w))\0([^\0]+)\0/gy;
const NUMSTAT_ENTRY = /([\d-]+)\t([\d-]+)\t(?:\0[^\0]+\0)?[^\0]+\0/gy;

/** Git's list of the files, and what it printed after that. */
async function diffTree(source: CodeSource, args: string[]) {
  const options = { ...source.options, mostBytes: MOST_BYTES };
  const output = (await source.git.bytes([...DIFF_TREE, ...PLAIN, ...args], options)).toString();
  const entries = [...output.matchAll(RAW_ENTRY)];
  return { entries, rest: output.slice(entries.reduce((length, [entry]) => length + entry.length, 0)) };
}

export async function filesBetween(source: CodeSource, { from, to }: Versions): Promise<DiffFile[]> {
  const { entries, rest } = await diffTree(source, ['--numstat', from, to]);
  const counts = [...rest.matchAll(NUMSTAT_ENTRY)];
  return entries.map(([, oldMode = '', mode = '', oldPath, , path = ''], index) => {
    const [, added, removed] = counts[index] ?? [];
    const lines = { added: Number(added) || 0, removed: Number(removed) || 0 };
    return { path, oldPath, oldMode, mode, ...lines, isBinary: added === '-' };
  });
}

function hunksIn(patch: string): Hunk[] {
  const start = patch.search(/\n@@ /);
  if (start < 0) return [];
  const headings = [...patch.matchAll(/\n@@ [^@]+@@ ?([^\n]*)/g)];
  const hunks = parsePatch(patch.slice(start + 1))[0]?.hunks ?? [];
  return hunks.map((hunk, index) => ({ ...hunk, heading: headings[index]?.[1] ?? '' }));
}

/** By path. `context` is the number of unchanged lines around each change. */
export async function hunksOf(
  source: CodeSource,
  { from, to }: Versions,
  files: DiffFile[],
  context: number,
): Promise<Map<string, Hunk[]>> {
  if (files.length === 0) return new Map();
  const paths = files.flatMap(({ path, oldPath }) => [path, oldPath ?? []].flat());
  const named = paths.map((path) => `:(top,literal)${path}`);
  const { entries, rest } = await diffTree(source, ['-p', `-U${context}`, from, to, '--', ...named]);
  const patches = rest.slice(1).split(/(?<=\n)(?=diff --git )/);
  // A file that changes its type has two patches: a deletion, and then an addition.
  return new Map(
    entries.map(([, , , , status, path = '']) => [path, patches.splice(0, status === 'T' ? 2 : 1).flatMap(hunksIn)]),
  );
}
