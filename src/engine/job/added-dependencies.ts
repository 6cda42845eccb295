/** Finds out which package manager an agent has installed with, so that a clean tree can do the same. */

import { existsSync, readdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { globSync } from 'tinyglobby';
import { listsDependencies } from '../../core/proof/dependency-files.ts';
import { jsonIn } from '../../core/shape.ts';
import { shellWord } from '../../core/text.ts';
import type { FileChange } from '../../git/diff.ts';
import { replaceFile, textOf } from '../../system/files.ts';
import { dependencyFolders } from '../../workspace/installs/borrow.ts';
import { isVenv, PROGRAMS } from '../../workspace/installs/python.ts';
import type { Reinstall } from '../../workspace/installs/reinstall.ts';
import { pythonFolderOf } from '../../workspace/tree-launcher.ts';
import type { WorkTree } from '../../workspace/work-tree.ts';
import { PYTHON, pipArguments } from '../start/usual-commands.ts';

type Install = Pick<Reinstall, 'run' | 'folder' | 'replaces'>;

/** The agent's tree, with its dependency folders. */
interface Installed {
  tree: WorkTree;
  folders: string[];
  /** The user's checkout. */
  checkout: string;
}

const NPM = 'npm install --no-audit --no-fund';
const BY_NODE_LOCK: Record<string, string> = {
  'pnpm-lock.yaml': 'pnpm install --no-frozen-lockfile',
  'yarn.lock': 'yarn install',
  'bun.lock': 'bun install',
  'bun.lockb': 'bun install',
  'package-lock.json': NPM,
  'npm-shrinkwrap.json': NPM,
};
const INTO_VENDOR: [RegExp, string][] = [
  [/^composer\.lock$/, 'composer install --no-interaction'],
  [/^Gemfile(\.lock)?$/, 'bundle install'],
  [/^go\.(mod|sum)$/, 'go mod vendor'],
  [/^Cargo\.(toml|lock)$/, 'cargo vendor'],
];
const PYTHON_FILE = /^(pyproject\.toml|setup\.cfg|(uv|poetry)\.lock|requirements.*\.txt)$/;

const andAbove = (folder: string): string[] => (folder === '.' ? ['.'] : [folder, ...andAbove(posix.dirname(folder))]);

/** A borrowed package is a link, so a real folder was installed here. Tools keep their caches in hidden ones. */
const hasOwnPackages = (folder: string): boolean =>
  readdirSync(folder, { withFileTypes: true }).some(
    (entry) =>
      entry.isDirectory() &&
      (entry.name.startsWith('@')
        ? hasOwnPackages(join(folder, entry.name))
        : /^([^.]|\.(pnpm|bun)$)/.test(entry.name)),
  );

const hasOwnPythonPackages = (cwd: string) =>
  globSync('{Lib,lib/*}/site-packages/*.dist-info', { cwd, onlyDirectories: true, expandDirectories: false }).length >
  0;

/** The package of a workspace is installed from the folder with the lock file. */
function ofNode({ tree: { top }, folders }: Installed, path: string): Install | undefined {
  const lockIn = (folder: string) => Object.keys(BY_NODE_LOCK).find((name) => existsSync(join(top, folder, name)));
  const rootOf = (file: string) => {
    const around = andAbove(posix.dirname(file));
    return around.find(lockIn) ?? around.find((each) => folders.includes(posix.join(each, 'node_modules/')));
  };
  const folder = rootOf(path);
  const replaces = folders.filter((each) => each.endsWith('node_modules/') && rootOf(each) === folder);
  if (!folder || !replaces.some((each) => hasOwnPackages(join(top, each)))) return undefined;
  return { folder, run: BY_NODE_LOCK[lockIn(folder) ?? ''] ?? NPM, replaces };
}

/** A borrowed or active environment is an empty one on top of the user's, so the packages go on top too. */
function ofPython({ tree: { top, repo }, folders, checkout }: Installed, path: string): Install | undefined {
  const [folder, name] = [posix.dirname(path), posix.basename(path)];
  const venv = andAbove(folder)
    .flatMap((each) => folders.filter((found) => posix.dirname(found) === each))
    .find((each) => isVenv(join(top, each)) && hasOwnPythonPackages(join(top, each)));
  if (!venv && !hasOwnPythonPackages(pythonFolderOf(top))) return undefined;
  const files = readdirSync(join(top, folder));
  if (files.includes('uv.lock')) return { folder, run: 'uv sync --inexact', replaces: [] };
  if (files.includes('poetry.lock')) return { folder, run: 'poetry install', replaces: [] };
  const read = (file: string) => repo.git.blobs([`:${posix.join(folder, file)}`])[0] ?? '';
  const wanted = name.endsWith('.txt') ? `-r ${shellWord(name)}` : pipArguments(files, read).join(' ');
  if (!wanted) return undefined;
  const place = venv && posix.relative(`/${folder}`, `/${venv}`);
  const python = place ? shellWord(`./${place}/${PROGRAMS}/python`) : 'python';
  const isBorrowed = !venv || isVenv(join(checkout, venv));
  // An environment that uv has made has no pip.
  const isOfUv =
    isBorrowed && /^uv = /m.test(textOf(join(venv ? join(checkout, venv) : pythonFolderOf(top), 'pyvenv.cfg')) ?? '');
  const install = isOfUv ? `uv pip install --python ${python} ${wanted}` : `${python} -m pip install ${wanted}`;
  return {
    folder,
    run: isBorrowed ? install : `${PYTHON} -m venv ${shellWord(`./${place}`)} && ${install}`,
    replaces: [],
  };
}

function installOf(installed: Installed, path: string): Install | undefined {
  const [folder, name] = [posix.dirname(path), posix.basename(path)];
  if (name === 'package.json' || name in BY_NODE_LOCK) return ofNode(installed, path);
  if (PYTHON_FILE.test(name)) return ofPython(installed, path);
  const [vendor, run] = [posix.join(folder, 'vendor/'), INTO_VENDOR.find(([files]) => files.test(name))?.[1]];
  const isInstalled = installed.folders.includes(vendor) && hasOwnPackages(join(installed.tree.top, vendor));
  return run && isInstalled ? { folder, run, replaces: [vendor] } : undefined;
}

/** What the clean trees of one Goal have to install. It is kept in a file, since a runner may be started for each turn. */
export class AddedDependencies {
  private readonly file: string;
  all: Reinstall[];

  constructor(goalFolder: string) {
    this.file = join(goalFolder, 'reinstalls.json');
    this.all = (jsonIn(textOf(this.file) ?? '') as Reinstall[] | undefined) ?? [];
  }

  /** Takes note of the changed manifests and lock files for which the agent has installed something in its tree. */
  async note(tree: WorkTree, changes: FileChange[], checkout: string) {
    const changed = changes.filter(({ path }) => listsDependencies(path) && existsSync(join(tree.top, path)));
    if (changed.length === 0) return;
    const installed = { tree, checkout, folders: await dependencyFolders(tree.repo.git) };
    for (const { path, oldOid } of changed) {
      const [install, earlier] = [installOf(installed, path), this.all.find((each) => each.path === path)];
      if (!install) continue;
      this.all = [
        ...this.all.filter((each) => each !== earlier),
        { ...install, path, oldOid: earlier?.oldOid ?? oldOid },
      ];
    }
    replaceFile(this.file, JSON.stringify(this.all));
  }
}
