/** The paths by which a config widens the sandbox. */

import { resolve } from 'node:path';
import type { Allowances } from '../../core/sandbox.ts';
import { statsOf } from '../../system/files.ts';
import { uncovers } from './toolchains.ts';
import { liesIn, realPathOf } from './view.ts';

export interface Folders {
  home: string;
  /** The top of the user's work tree. */
  project: string;
  /** Folders that no config may open as a whole, nor make writable in part: git's own, and those of other jobs. */
  guarded: string[];
}

/** A path starts from the user's home with `~`, and otherwise from their work tree. */
export const absolutePath = (typed: string, { home, project }: Folders) =>
  resolve(project, typed.replace(/^~(?=\/|$)/, home));

function problemWith(kind: 'read' | 'write' | 'sockets', typed: string, folders: Folders): string | undefined {
  const { home, project, guarded } = folders;
  const real = realPathOf(absolutePath(typed, folders));
  if (!real) return `does not exist on this machine${/[*?]/.test(typed) ? ', and a pattern is not expanded' : ''}`;
  if (kind === 'sockets') return statsOf(real)?.isSocket() ? undefined : 'is no socket';
  if (uncovers([home], real)) return 'holds your whole home folder, with every key in it';
  if (uncovers([project], real) && (kind === 'write' || real === project)) return 'holds your whole checkout';
  const isGuarded = guarded.some((folder) => liesIn(folder, real) || (kind === 'write' && liesIn(real, folder)));
  return isGuarded ? 'would open the files of git or of loopx itself' : undefined;
}

/** Why the first of these paths that makes no sense cannot be allowed. */
export function pathProblem(allowances: Allowances, folders: Folders): string | undefined {
  for (const kind of ['read', 'write', 'sockets'] as const)
    for (const typed of allowances[kind]) {
      const problem = problemWith(kind, typed, folders);
      if (problem) return `"${typed}" under ${kind} ${problem}.`;
    }
  return undefined;
}
