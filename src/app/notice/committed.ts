import { TreeManager } from '../../workspace/tree-manager.ts';
import { parseConfig } from '../config/parse.ts';
import { configTextAt } from '../config/pin.ts';
import type { Session } from '../session/session.ts';

/**
 * Runs a notifier as HEAD has it, in a copy of HEAD's files. A sandboxed agent can edit the work tree but not the git
 * directory, so such a notifier holds none of its code. Gives nothing where HEAD has no such notifier.
 */
export async function asCommitted<T>(
  { repo }: Session,
  channel: string,
  start: (run: string, cwd: string) => Promise<T>,
): Promise<T | undefined> {
  const text = configTextAt(repo.git, 'HEAD');
  const run = text && parseConfig(text).config.notify?.[channel]?.run;
  if (!run) return undefined;
  return new TreeManager().withFilesOf(repo, 'HEAD', (folder) => start(run, folder));
}
