import { mkdtempSync, rmSync } from 'node:fs';
import { appendFile, mkdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { isWithin } from '../system/paths.ts';
import { attributeLines } from './attributes.ts';
import type { Git, GitResult } from './git.ts';

/**
 * Runs a merge that needs no work tree, as the `.gitattributes` of `ours` ask for it. Git reads those only from a work
 * tree, so it gets one that holds nothing else. Gives nothing if they ask for nothing.
 */
export async function mergeWithAttributes(git: Git, ours: string, args: string[]): Promise<GitResult | undefined> {
  const lines = await attributeLines(git, ours, 'merge|binary');
  if (lines.length === 0) return undefined;
  const folder = mkdtempSync(join(tmpdir(), 'loopx-merge-'));
  try {
    for (const { file, line } of lines.filter((each) => isWithin(folder, join(folder, each.file)))) {
      await mkdir(dirname(join(folder, file)), { recursive: true });
      await appendFile(join(folder, file), `${line}\n`);
    }
    const env = { GIT_DIR: await git.text(['rev-parse', '--absolute-git-dir']), GIT_WORK_TREE: folder };
    return await git.at(folder).run(args, { env });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
