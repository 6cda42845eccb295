/** Works out which of this machine's files a confined command sees. */

import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';

/** Where one path is named twice, the later of these counts. */
const ACCESS = ['hidden', 'read', 'write'] as const;

/** A file or folder, with all that lies in it. A mount that lies deeper outranks the one around it. */
export interface Mount {
  path: string;
  access: (typeof ACCESS)[number];
}

export interface Wanted extends Mount {
  /** Where the command looks for it, if not at `path`. */
  at?: string;
}

export interface Link {
  at: string;
  target: string;
}

export interface View {
  /** By their real paths, the outermost first. Whatever lies in none of them is hidden. */
  mounts: Mount[];
  /** Lead from the names that commands use to those real paths. */
  links: Link[];
}

export const wanted = (access: Mount['access'], paths: string[]): Wanted[] => paths.map((path) => ({ path, access }));

/** Like `isWithin`, for paths that are absolute and normalised. Each launch asks this some thousand times. */
export const liesIn = (folder: string, path: string) =>
  path === folder || folder === '/' || (path.startsWith(folder) && path[folder.length] === '/');

/** Nothing for a path that does not exist, or that we may not look at. */
export function realPathOf(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

export const accessAt = (mounts: Mount[], path: string) =>
  mounts.findLast((mount) => liesIn(mount.path, path))?.access ?? 'hidden';

/** Paths that do not exist are left out. */
export function viewOf(all: Wanted[]): View {
  const existing = all.flatMap(({ path, access, at = path }) => {
    const real = realPathOf(path);
    return real ? { path: resolve(path), at: resolve(at), real, access } : [];
  });
  const writable = existing.filter(({ access }) => access === 'write');
  // An earlier command may have put a link to anywhere in place of a path that lies in its own folder.
  const found = existing
    .filter(({ path, real }) => writable.every((own) => !liesIn(own.path, path) || liesIn(own.real, real)))
    .sort((a, b) => a.real.length - b.real.length || ACCESS.indexOf(a.access) - ACCESS.indexOf(b.access));

  const mounts: Mount[] = [];
  // A writable folder in another stays a mount, so that it cannot be moved away and replaced.
  for (const [path, access] of new Map(found.map(({ real, access }) => [real, access])))
    if (access === 'write' || access !== accessAt(mounts, path)) mounts.push({ path, access });
  const links = found.filter(({ access }) => access !== 'hidden').map(({ at, real }) => ({ at, target: real }));
  return { mounts, links };
}

/** The links that must be made: those whose place is neither shown as it is, nor in the way of a mount or a link. */
export function missingLinks(links: Link[], mounts: Mount[]): Link[] {
  const made: Link[] = [];
  for (const link of links.toSorted((a, b) => a.at.length - b.at.length)) {
    const isTaken = mounts.some(({ path }) => liesIn(link.at, path)) || made.some(({ at }) => liesIn(at, link.at));
    if (!isTaken && accessAt(mounts, link.at) === 'hidden') made.push(link);
  }
  return made;
}
