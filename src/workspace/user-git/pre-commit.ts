/** The hooks of the pre-commit framework start a Python, and keep their programs in a store. The sandbox hides both. */

import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { shellWord } from '../../core/text.ts';
import type { Env } from '../../system/env.ts';

const NAMES_PYTHON = /^INSTALL_PYTHON='?(.*?)'?$/m;

/** The user's store, which could not be filled again from inside the sandbox. */
export function preCommitStore(env: Env): string | undefined {
  const store = env.PRE_COMMIT_HOME || join(env.XDG_CACHE_HOME || join(env.HOME ?? '', '.cache'), 'pre-commit');
  return existsSync(join(store, 'db.db')) ? store : undefined;
}

/** The folders of the Python that a hook of pre-commit names: its environment, and the installation behind that. */
export function pythonFolders(hook: Buffer): string[] {
  const python = NAMES_PYTHON.exec(hook.toString())?.[1];
  const programs = python && existsSync(python) ? [python, realpathSync(python)] : [];
  const isPython = (folder: string) =>
    ['pyvenv.cfg', 'conda-meta', 'include'].some((name) => existsSync(join(folder, name)));
  return programs.map((program) => dirname(dirname(program))).filter(isPython);
}

/** The hook, which then finds the store also when an agent's own `git commit` runs it. */
export const withStore = (hook: Buffer, store: string | undefined) =>
  store && NAMES_PYTHON.test(hook.toString())
    ? Buffer.from(
        hook.toString().replace(NAMES_PYTHON, (line) => `${line}\nexport PRE_COMMIT_HOME=${shellWord(store)}`),
      )
    : hook;
