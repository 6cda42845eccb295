import { isAbsolute, relative, sep } from 'node:path';

/** Whether a path is a folder itself, or lies under it. */
export function isWithin(folder: string, path: string): boolean {
  const below = relative(folder, path);
  return below.split(sep)[0] !== '..' && !isAbsolute(below);
}
