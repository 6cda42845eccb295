import { statSync } from 'node:fs';
import { delimiter, isAbsolute, join, relative, sep } from 'node:path';

/** Whether a path is a folder itself, or lies under it. */
export function isWithin(folder: string, path: string): boolean {
  const below = relative(folder, path);
  return below.split(sep)[0] !== '..' && !isAbsolute(below);
}

/** Whether a program can be started: by its path, or from a folder of PATH. */
export function isOnPath(program: string, env: Record<string, string | undefined>): boolean {
  const folders = isAbsolute(program) ? [''] : (env.PATH ?? env.Path ?? '').split(delimiter).filter(Boolean);
  const endings = process.platform === 'win32' ? ['', '.exe', '.cmd', '.bat'] : [''];
  return folders.some((folder) =>
    endings.some((ending) => statSync(join(folder, program + ending), { throwIfNoEntry: false })?.isFile()),
  );
}
