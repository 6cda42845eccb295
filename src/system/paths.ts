import { homedir } from 'node:os';
import { isAbsolute, join, relative, sep } from 'node:path';
import type { Env } from './env.ts';

/** Whether a path is a folder itself, or lies under it. */
export function isWithin(folder: string, path: string): boolean {
  const below = relative(folder, path);
  return below.split(sep)[0] !== '..' && !isAbsolute(below);
}

/** Holds the secrets of boards and phones. The sandbox lets no command look into it. */
export const settingsFolder = (env: Env) =>
  join(env.XDG_CONFIG_HOME || join(env.HOME || homedir(), '.config'), 'git-loopx');
