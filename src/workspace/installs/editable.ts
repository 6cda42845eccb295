/** An editable install in a Python that is no venv, such as pyenv's, makes every tree import the user's checkout. */

import { readdirSync, readFileSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { unique } from '../../core/model.ts';
import { Launcher } from '../../exec/launcher.ts';
import type { Repo } from '../../git/repo.ts';
import type { Env } from '../../system/env.ts';
import { statsOf } from '../../system/files.ts';
import { isWithin } from '../../system/paths.ts';
import { findOnPath } from '../../system/programs.ts';
import { activePython, EDITABLE } from './python.ts';

const QUESTION = 'import site; print(site.getusersitepackages(), *site.getsitepackages(), sep="\\n")';
const ANSWER_MS = 20_000;
/** A package's name and its path, as the finders of setuptools and Hatch have them. */
const MAPPED_PACKAGE = /['"]\w+['"][:,] ['"]([^'"]+?)(?:.__init__\.py)?['"]/g;

async function packageFolders(env: Env, cwd: string): Promise<string[]> {
  const python = findOnPath('python3', env) ?? findOnPath('python', env);
  const lines: string[] = [];
  if (python)
    await new Launcher({ env }).run({
      role: 'step',
      run: [python, '-I', '-c', QUESTION],
      cwd,
      timeoutMs: ANSWER_MS,
      onLine: (line, stream) => stream === 'stdout' && lines.push(line.trim()),
    });
  return lines.filter((folder) => statsOf(folder)?.isDirectory());
}

/** The folders from which an editable install has Python import. */
function importedFrom(file: string): string[] {
  const text = statsOf(file)?.isFile() ? readFileSync(file, 'utf8') : '';
  return file.endsWith('.py')
    ? [...text.matchAll(MAPPED_PACKAGE)].map(([, path = '']) => dirname(path))
    : text.split(/\r?\n/);
}

/** The environment with those folders of the checkout in `PYTHONPATH`. That comes first, and in a tree leads to the tree. */
export async function withEditableInstalls(env: Env, { top, git }: Repo): Promise<Env> {
  if (!top || activePython(env, top)) return env;
  if (!(await git.maybe(['ls-files', '--', ':(top)*pyproject.toml', ':(top)*setup.py']))) return env;
  const folders = (await packageFolders(env, top))
    .flatMap((folder) => readdirSync(folder).flatMap((name) => (EDITABLE.test(name) ? join(folder, name) : [])))
    .flatMap(importedFrom)
    .filter((folder) => isAbsolute(folder) && isWithin(top, folder));
  if (folders.length === 0) return env;
  return { ...env, PYTHONPATH: [env.PYTHONPATH, ...unique(folders)].filter(Boolean).join(delimiter) };
}
