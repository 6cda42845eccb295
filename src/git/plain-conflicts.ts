/** Resolves the conflicts of a merge that need no agent: entries of a changelog, and new dependencies. */

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isList, MARKER_SIZE, withAddedLines } from '../core/conflicts/added-lines.ts';
import { mergedPackageJson, type Texts } from '../core/conflicts/package-json.ts';
import { nameOf } from '../core/proof/manifest.ts';
import { type FileVersion, indexInfo } from './changes.ts';
import type { Git } from './git.ts';

/** The versions of a file that is in conflict. A side that has no such file has none. */
export type Sides = Partial<Record<keyof Texts, FileVersion>>;

export interface MergeResult {
  /** With conflicts, it holds their markers. */
  tree: string;
  conflicts: string[];
  sides?: Map<string, Sides>;
}

/** Nothing, unless both sides have a plain file that is valid UTF-8. */
export function textsOf(git: Git, { base, ours, theirs }: Sides = {}): Texts | undefined {
  if (!ours?.mode.startsWith('100') || ours.mode !== theirs?.mode) return undefined;
  const texts = git.blobs([ours, theirs, ...(base ? [base] : [])].map(({ oid }) => oid));
  if (texts.some((text) => text === undefined || /[\0\ufffd]/.test(text))) return undefined;
  return { ours: texts[0] as string, theirs: texts[1] as string, base: texts[2] };
}

async function mergedList(git: Git, path: string, texts: Texts, folder: string): Promise<string | undefined> {
  const files = (['ours', 'base', 'theirs'] as const).map((side) => {
    writeFileSync(join(folder, side), texts[side] ?? '');
    return join(folder, side);
  });
  const labels = files.flatMap(() => ['-L', 'side']);
  const { stdout } = await git.run([
    'merge-file',
    '-p',
    '--diff3',
    `--marker-size=${MARKER_SIZE}`,
    ...labels,
    ...files,
  ]);
  return stdout.length ? withAddedLines(path, stdout.toString()) : undefined;
}

/** `isOffLimits` names the files that `.gitattributes` says must not be merged as text. */
export async function resolvePlainConflicts(
  git: Git,
  merge: MergeResult,
  isOffLimits: (path: string) => boolean,
): Promise<MergeResult> {
  const paths = merge.conflicts.filter(
    (path) => (isList(path) || nameOf(path) === 'package.json') && !isOffLimits(path),
  );
  if (paths.length === 0) return merge;
  const folder = mkdtempSync(join(tmpdir(), 'loopx-merge-'));
  try {
    const resolved: FileVersion[] = [];
    for (const path of paths) {
      const sides = merge.sides?.get(path);
      const texts = textsOf(git, sides);
      const text = texts && (isList(path) ? await mergedList(git, path, texts, folder) : mergedPackageJson(texts));
      if (text === undefined || !sides?.ours) continue;
      resolved.push({ ...sides.ours, oid: await git.text(['hash-object', '-w', '--stdin'], { input: text }) });
    }
    if (resolved.length === 0) return merge;
    const env = { GIT_INDEX_FILE: join(folder, 'index') };
    await git.text(['read-tree', merge.tree], { env });
    await git.text(['update-index', '-z', '--index-info'], { env, input: indexInfo(resolved) });
    const conflicts = merge.conflicts.filter((path) => !resolved.some((file) => file.path === path));
    return { ...merge, tree: await git.text(['write-tree'], { env }), conflicts };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
