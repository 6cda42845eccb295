import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseConfig } from '../config/parse.ts';
import { configTextAt } from '../config/pin.ts';
import type { Session } from '../session/session.ts';

/**
 * Runs a notifier as HEAD has it, in a copy of HEAD's files. A sandboxed agent can edit the work tree but not the git
 * directory, so such a notifier holds none of its code. Gives nothing where HEAD has no such notifier.
 */
export async function asCommitted<T>(
  { repo: { git, home } }: Session,
  channel: string,
  start: (run: string, cwd: string) => Promise<T>,
): Promise<T | undefined> {
  const text = configTextAt(git, 'HEAD');
  const run = text && parseConfig(text).config.notify?.[channel]?.run;
  if (!run) return undefined;
  mkdirSync(home, { recursive: true });
  const scratch = mkdtempSync(join(home, 'notifier-'));
  try {
    const files = join(scratch, 'files');
    mkdirSync(files);
    const env = { GIT_INDEX_FILE: join(scratch, 'index'), GIT_WORK_TREE: files };
    await git.text(['read-tree', '--reset', '-u', '--no-sparse-checkout', '--no-recurse-submodules', 'HEAD'], { env });
    return await start(run, files);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
