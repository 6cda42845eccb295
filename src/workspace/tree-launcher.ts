import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Launcher } from '../exec/launcher.ts';
import { joinReach, type Reach } from '../exec/policy.ts';
import { activePython, layerPython, PROGRAMS } from './installs/python.ts';

/** Beside a tree, so that it is in no way of the project's own. */
export const pythonFolderOf = (top: string) => `${top}.venv`;

/** Gives a tree a Python environment of its own, where the user has an active one. */
export function addActivePython({ policy }: Launcher, checkout: string | undefined, top: string) {
  const [from, to] = [checkout && activePython(policy.env, checkout), pythonFolderOf(top)];
  if (checkout && from && !existsSync(to)) layerPython({ from, checkout, to, top });
}

/** The launcher for a tree that stands in for the user's `checkout`. It may write there, and use `reach` besides. */
export function launcherIn({ policy }: Launcher, checkout: string | undefined, top: string, reach: Reach): Launcher {
  const folder = pythonFolderOf(top);
  const replaces = checkout && existsSync(folder) ? activePython(policy.env, checkout) : undefined;
  const python = replaces ? { folder, programs: join(folder, PROGRAMS), replaces } : undefined;
  return new Launcher({
    ...policy,
    away: checkout ? { checkout, top, python } : undefined,
    reach: joinReach(policy.reach, reach, { write: [top] }, python && { write: [folder], read: [python.replaces] }),
  });
}
