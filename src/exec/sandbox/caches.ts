/** The package caches of confined commands. They are loopx's own, since the user's feed what runs outside. */

import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import type { Env } from '../../system/env.ts';
import type { PrivateHome } from './private-home.ts';
import type { UserHome } from './user-home.ts';

/** Each cache's folder, and the variable that names it. */
const CACHES = {
  any: 'XDG_CACHE_HOME',
  npm: 'npm_config_cache',
  pnpm: 'pnpm_config_store_dir',
  yarn: 'YARN_GLOBAL_FOLDER',
  bun: 'BUN_INSTALL_CACHE_DIR',
  go: 'GOPATH',
  gradle: 'GRADLE_USER_HOME',
  virtualenvs: 'WORKON_HOME',
  hatch: 'HATCH_DATA_DIR',
};

/** Caches of programs that the user may have installed already: the variable, their usual folders, and the entries. */
const DOWNLOADS = {
  playwright: ['PLAYWRIGHT_BROWSERS_PATH', ['.cache/ms-playwright', 'Library/Caches/ms-playwright'], '*-*'],
  cypress: ['CYPRESS_CACHE_FOLDER', ['.cache/Cypress', 'Library/Caches/Cypress'], '*'],
  puppeteer: ['PUPPETEER_CACHE_DIR', ['.cache/puppeteer'], '*/*'],
  python: ['UV_PYTHON_INSTALL_DIR', ['.local/share/uv/python'], '*-*'],
} as const;

/** Variables that would lead a command to a cache of the user's. */
export const USERS_CACHE =
  /^(npm_config_(cache|store_dir|logs_dir|devdir)|(PIP|UV|POETRY|YARN)_CACHE_(DIR|FOLDER)|COREPACK_HOME|CARGO_TARGET_DIR|GOBIN|GOTMPDIR|RUSTC_WRAPPER)$/i;

/** Cargo's locks must be shared like its downloads. Its settings beside them must not. */
const CARGO_FOLDERS = ['registry', 'git'];
const CARGO_FILES = ['.package-cache', '.package-cache-mutate'];

export class Caches {
  /** The user's own downloads, which can be read and not changed. */
  readonly lent: string[] = [];
  private readonly lentEntries: [at: string, target: string][] = [];

  constructor(
    private readonly folder: string,
    env: Env,
    user: UserHome,
  ) {
    for (const [name, [variable, usual, entries]] of Object.entries(DOWNLOADS))
      for (const cwd of env[variable]?.startsWith('/') ? [env[variable]] : usual.map((path) => user.pathOf(path))) {
        this.lent.push(cwd);
        // A link is made only straight in a cache's folder, since a command may have replaced any folder below it.
        const found = globSync(entries, { cwd, onlyDirectories: true, expandDirectories: false });
        for (const entry of found.map((path) => path.replace(/\/$/, '')))
          this.lentEntries.push([join(name, entry), join(cwd, entry)]);
      }
  }

  /** Sets a launch's home up to use the caches. Gives the folders that it must be able to write, and its variables. */
  prepare(home: PrivateHome, env: Env): { folders: string[]; variables: Env } {
    const path = (...names: string[]) => join(this.folder, ...names);
    const parents = this.lentEntries.map(([at]) => dirname(at));
    const names = [...Object.keys(CACHES), ...Object.keys(DOWNLOADS), 'cargo', 'maven', ...parents];
    const folders = [...new Set(names)].map((name) => path(name));
    for (const folder of folders) mkdirSync(folder, { recursive: true });
    const tried = (make: () => void) => {
      try {
        make();
      } catch {
        // It is there from an earlier launch.
      }
    };
    for (const [at, target] of this.lentEntries) tried(() => symlinkSync(target, path(at)));
    for (const name of CARGO_FOLDERS) tried(() => mkdirSync(path('cargo', name)));
    for (const name of [...CARGO_FOLDERS, ...CARGO_FILES]) home.link(`.cargo/${name}`, path('cargo', name));
    home.link('.m2/repository', path('maven'));
    if (process.platform === 'darwin') home.link('Library/Caches', path('any'));
    // Before version 11, pnpm takes this only from a variable that npm warns about, or from its own settings.
    home.append(
      process.platform === 'darwin' ? 'Library/Preferences/pnpm/rc' : '.config/pnpm/rc',
      `\nstore-dir=${path('pnpm')}\n`,
    );
    const variables = Object.fromEntries([
      ...Object.entries(CACHES).map(([name, variable]) => [variable, path(name)]),
      // Playwright takes 0 to mean node_modules.
      ...Object.entries(DOWNLOADS).map(([name, [variable]]) => [variable, env[variable] === '0' ? '0' : path(name)]),
    ]);
    return {
      folders,
      variables: { ...variables, GOMODCACHE: path('go', 'pkg/mod'), GOCACHE: path('any', 'go-build') },
    };
  }
}
