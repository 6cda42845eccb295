/**
 * Without a `setup`, a tree borrows the user's dependencies, which lack any that an agent has added. The agent's own
 * folder has them, but also whatever else it wrote there. So a clean tree has the package manager install them anew.
 */

import { shellWord } from '../../core/text.ts';
import { pathsIn } from '../../git/changes.ts';
import type { Git } from '../../git/git.ts';

export interface Reinstall {
  /** A manifest or lock file, and its blob from before an agent changed it. */
  path: string;
  oldOid: string;
  /** Installs what that file lists, when it is run in `folder`. */
  run: string;
  folder: string;
  /** The dependency folders that it makes, which are then not borrowed. */
  replaces: string[];
}

/** What the commit that is checked out needs of these. One that has each file as it was before needs nothing. */
export async function dueReinstall(git: Git, all: Reinstall[]): Promise<{ setup?: string; replaces: string[] }> {
  const list = ['--literal-pathspecs', 'ls-files', '-z', '--stage', '--', ...all.map(({ path }) => path)];
  const entries = all.length ? pathsIn(await git.text(list)) : [];
  const due = all.filter(({ path, oldOid }) =>
    entries.some((entry) => entry.endsWith(`\t${path}`) && entry.split(' ')[1] !== oldOid),
  );
  const commands = due.map(({ folder, run }) => (folder === '.' ? run : `(cd ${shellWord(`./${folder}`)} && ${run})`));
  return { setup: [...new Set(commands)].join(' && ') || undefined, replaces: due.flatMap(({ replaces }) => replaces) };
}
