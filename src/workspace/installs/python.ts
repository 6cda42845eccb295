/**
 * A Python environment cannot be copied or linked: its scripts and editable installs name the checkout for which it was
 * made. So a tree gets an empty one that sees the other's packages, and in which those paths lead to the tree. What is
 * installed there leaves the other as it is.
 */

import {
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { shellWord } from '../../core/text.ts';
import { digest } from '../../system/digest.ts';
import type { Env } from '../../system/env.ts';
import { statsOf } from '../../system/files.ts';
import { isBehindLink } from '../walk.ts';

export const PROGRAMS = process.platform === 'win32' ? 'Scripts' : 'bin';

export const EDITABLE = /\.(pth|egg-link)$|^_+editable.*\.py$/;
const LARGEST_SCRIPT = 64 * 1024;

const namesIn = (folder: string) => (statsOf(folder)?.isDirectory() ? readdirSync(folder) : []);

/** Only such a file is read. An environment in a tree may hold links to any file of this machine. */
const isOwnFile = (environment: string, path: string) =>
  !isBehindLink(environment, path) && !!statsOf(join(environment, path), lstatSync)?.isFile();

export const isVenv = (folder: string) => isOwnFile(folder, 'pyvenv.cfg');

/** From the top of the environment. */
const packageFolders = (environment: string) =>
  ['Lib', ...namesIn(join(environment, 'lib')).map((name) => `lib/${name}`)]
    .map((folder) => `${folder}/site-packages`)
    .filter((folder) => existsSync(join(environment, folder)));

const editableFiles = (environment: string) =>
  packageFolders(environment)
    .flatMap((folder) =>
      namesIn(join(environment, folder)).flatMap((name) => (EDITABLE.test(name) ? `${folder}/${name}` : [])),
    )
    .filter((path) => isOwnFile(environment, path));

/** The active environment, if a tree must not use it as it is. Conda's serves other languages too, so it counts only if it names the checkout. */
export function activePython({ VIRTUAL_ENV, CONDA_PREFIX }: Env, checkout: string): string | undefined {
  if (VIRTUAL_ENV && isVenv(VIRTUAL_ENV)) return resolve(VIRTUAL_ENV);
  const namesCheckout = (prefix: string) =>
    editableFiles(prefix).some((path) => readFileSync(join(prefix, path), 'utf8').includes(checkout));
  return CONDA_PREFIX && namesCheckout(CONDA_PREFIX) ? resolve(CONDA_PREFIX) : undefined;
}

/** Replaces whole paths in a text. Where one lies in another, the first pair that fits counts. */
function withPaths(text: string, pairs: [from: string, to: string][]): string {
  const any = pairs.map(([from]) => from.replace(/[^\w/]/g, '\\$&')).join('|');
  return text.replace(
    new RegExp(`(?:${any})(?![\\w.-])`, 'g'),
    (found) => pairs.find(([from]) => from === found)?.[1] ?? found,
  );
}

/** A first line cannot name a program whose path is long or has a space. This form can, and pip writes it too. */
const startingLines = (python: string) => `#!/bin/sh\n'''exec' ${shellWord(python)} "$0" "$@"\n' '''`;

function addProgram(path: string, { from, checkout, to, top }: Layer) {
  const [source, target] = [join(from, path), join(to, path)];
  const stats = statsOf(source);
  if (!stats?.isFile()) return;
  const content = stats.size <= LARGEST_SCRIPT && isOwnFile(from, path) ? readFileSync(source) : undefined;
  if (!content || content.includes(0))
    return process.platform === 'win32' && isOwnFile(from, path)
      ? copyFileSync(source, target)
      : symlinkSync(realpathSync.native(source), target);
  const python = startingLines(join(dirname(target), 'python'));
  const text = withPaths(content.toString(), [
    [from, to],
    [checkout, top],
  ]).replace(/^#!\/.*\/(python|pypy)[\d.]*$/m, () => python);
  writeFileSync(target, text, { mode: stats.mode });
}

interface Layer {
  /** The environment whose packages are used, and the checkout that it was made for. */
  from: string;
  checkout: string;
  /** The new environment, which must not exist, and its tree. */
  to: string;
  top: string;
}

export function layerPython({ from, checkout, to, top }: Layer) {
  mkdirSync(join(to, PROGRAMS), { recursive: true });
  const settings = isVenv(from) ? readFileSync(join(from, 'pyvenv.cfg')) : `home = ${join(from, PROGRAMS)}\n`;
  writeFileSync(join(to, 'pyvenv.cfg'), settings);
  for (const name of namesIn(join(from, PROGRAMS))) addProgram(`${PROGRAMS}/${name}`, { from, checkout, to, top });
  for (const folder of packageFolders(from)) {
    mkdirSync(join(to, folder), { recursive: true });
    // Python reads these files in the order of their names, and the others may import from that folder.
    writeFileSync(join(to, folder, `00-loopx-${digest(from)}.pth`), `${join(from, folder)}\n`);
  }
  for (const path of editableFiles(from)) {
    const text = withPaths(readFileSync(join(from, path), 'utf8'), [
      [from, from],
      [checkout, top],
    ]);
    writeFileSync(
      join(to, path),
      text.replace(/^\.\.?\/.*/gm, (relative) => resolve(from, dirname(path), relative)),
    );
  }
}
