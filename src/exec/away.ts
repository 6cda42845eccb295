/** Keeps the user's checkout out of the environment of a command that runs in another tree. */

import { realpathSync } from 'node:fs';
import { basename, delimiter, isAbsolute, join, relative } from 'node:path';
import type { Env } from '../system/env.ts';
import { isWithin } from '../system/paths.ts';
import { findOnPath } from '../system/programs.ts';

/** A tree that stands in for the user's checkout. */
export interface Away {
  checkout: string;
  top: string;
  /** The tree's own Python environment, with its folder of programs, which takes the place of the active one. */
  python?: { folder: string; programs: string; replaces: string };
}

/** Lists of folders in which programs or modules are looked for. */
const SEARCH_PATH = /^(\w*PATH|PERL5LIB|RUBYLIB)$/i;
/** Git's settings come in numbered pairs, and may name the user's repository as a remote. */
const IS_OURS = /^GIT_(CONFIG_(KEY|VALUE)_\d+|CEILING_DIRECTORIES)$/;

function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}

/**
 * A variable that points into the checkout is dropped, unless `keep` names it. In a search path, such an entry leads to
 * the same folder of the tree.
 */
export function inTree(env: Env, { checkout, top, python }: Away, keep: string[] = []): Env {
  // Where the home folder is a repository, everything would point into it.
  const isProject = !env.HOME || !isWithin(checkout, realPathOf(env.HOME));
  const placeIn = (path: string) =>
    isProject && isAbsolute(path) ? [path, realPathOf(path)].find((each) => isWithin(checkout, each)) : undefined;
  const moved = (entry: string) => {
    const place = placeIn(entry);
    const own = place ? join(top, relative(checkout, place)) : entry;
    if (!python || !isAbsolute(entry) || realPathOf(join(entry, '..')) !== realPathOf(python.replaces)) return own;
    // One that `setup` makes in the same place comes first.
    return place ? [own, python.programs] : [python.programs, own];
  };
  const entries = Object.entries(env).flatMap(([name, value = '']): [string, string | undefined][] => {
    if (keep.includes(name) || IS_OURS.test(name)) return [[name, env[name]]];
    if (SEARCH_PATH.test(name) && value) return [[name, value.split(delimiter).flatMap(moved).join(delimiter)]];
    const namesCheckout = placeIn(value) || (isProject && value.includes(join(checkout, '/')));
    return namesCheckout ? [] : [[name, env[name]]];
  });
  return { ...Object.fromEntries(entries), ...(python && { VIRTUAL_ENV: python.folder }) };
}

/** An agent's own program may be installed in the checkout, as by npm. It is then started from there. */
export function usersProgram(
  { role, run, programs = [] }: { role: string; run: string | string[]; programs?: string[] },
  { env, away }: { env: Env; away?: Away },
) {
  const [name = '', ...rest] = role === 'agent' && Array.isArray(run) ? run : [];
  const path = away && name === basename(name) && findOnPath(name, env);
  const isInVenv = path && away.python && isWithin(away.python.replaces, path);
  return path && isWithin(away.checkout, path) && !isInVenv
    ? { run: [path, ...rest], programs: [...programs, path] }
    : {};
}
