/** Finds the programs that the user has installed outside the system's folders, without the logins beside them. */

import { existsSync, readdirSync, readlinkSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import type { Env } from '../../system/env.ts';
import { UserHome } from './user-home.ts';
import { liesIn, realPathOf, type Wanted, wanted } from './view.ts';

/** Where version managers and installers keep programs that PATH reaches only through a shim or a script. */
const IN_HOME = [
  ...['.nvm', '.volta', '.nodenv', '.bun/install/global', '.local/share/fnm', '.claude/local'],
  ...['.local/share/pnpm/global', '.local/share/pnpm/.tools', 'Library/pnpm/global', '.config/yarn/global'],
  ...['.pyenv', '.local/lib', '.local/share/uv/python', '.local/share/uv/tools', '.local/share/pipx', '.local/pipx'],
  ...['.rustup', '.goenv', '.rbenv', '.rvm', '.gem/ruby', '.sdkman/candidates', '.ghcup', '.opam'],
  ...['.asdf', '.tool-versions', '.local/share/mise', '.config/mise', '.nix-profile'],
];

/** Variables that name a toolchain, a browser or the certificates to trust. */
const NAMING_VARIABLE =
  /^(NVM_DIR|(PYENV|RBENV|DOTNET|ANDROID_SDK)_ROOT|(RUSTUP|VOLTA|JAVA|ANDROID|GEM|CUDA)_HOME|(ASDF|MISE)_DATA_DIR|GOROOT|CONDA_PREFIX|LD_LIBRARY_PATH|PKG_CONFIG_PATH|CHROME_(BIN|PATH)|\w*EXECUTABLE_PATH|npm_config_nodedir|\w*(_CERTS?|_CERTS?_FILE|_CERT_DIR|CA_BUNDLE|CAINFO|_cafile))$/i;

const PARTS_OF_A_PACKAGE = ['bin', 'dist', 'lib', 'node_modules', 'package.json'];

const has = (folder: string, ...names: string[]) => names.some((name) => existsSync(join(folder, name)));

/**
 * The folder around a `bin`, if it is a toolchain's own. One with no libraries, such as ~/.cargo or ~/.docker, is
 * where a tool keeps its login. So is ~/.local.
 */
function prefixOf(bin: string): string[] {
  const prefix = dirname(bin);
  return basename(bin) === 'bin' && basename(prefix) !== '.local' && has(prefix, 'lib', 'libexec') ? [prefix] : [];
}

const outermostModules = (path: string) => /^.*?\/node_modules(?=\/|$)/.exec(path)?.[0];

/** A program's file, and what it was installed with. */
export function installOf(program: string): string[] {
  const real = realPathOf(program);
  if (!real) return [];
  const folder = dirname(real);
  const isInPackage = /\/(bin|dist)\/[^/]+\.[cm]?js$/.test(real) && has(dirname(folder), 'package.json');
  const around = isInPackage ? PARTS_OF_A_PACKAGE.map((name) => join(dirname(folder), name)) : prefixOf(folder);
  return [program, ...[outermostModules(real) ?? around].flat()];
}

function linkTargetsIn(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isSymbolicLink())
      .map(({ name }) => resolve(folder, readlinkSync(join(folder, name))));
  } catch {
    return [];
  }
}

/** What a folder of PATH needs in order to work. */
function needsOf(folder: string): string[] {
  const real = realPathOf(folder);
  if (!real) return [];
  // The system's own folders hold thousands of links, which all stay among them.
  const linked = /^\/(usr\/)?s?bin$/.test(real) ? [] : linkTargetsIn(real).filter((path) => dirname(path) !== real);
  return [folder, ...[outermostModules(real) ?? prefixOf(real)].flat(), ...linked.flatMap(installOf)];
}

/** Whether showing this path would show all of a folder that is to stay hidden. */
export const uncovers = (hidden: string[], path: string) =>
  hidden.some((folder) => liesIn(realPathOf(path) ?? path, realPathOf(folder) ?? folder));

/** `projects` are folders of which nothing counts as a toolchain. `hidden` are those of which a part may. */
export function toolchainsOf(env: Env, projects: string[], hidden: string[]): Wanted[] {
  const home = new UserHome(env);
  const pathsIn = (value = '') => value.split(delimiter).filter((path) => isAbsolute(path));
  const named = Object.entries(env).flatMap(([name, value]) => (NAMING_VARIABLE.test(name) ? pathsIn(value) : []));
  const paths = [...pathsIn(env.PATH).flatMap(needsOf), ...installOf(process.execPath), ...named];
  const ofHome = IN_HOME.map(
    (usual): Wanted => ({ path: home.pathOf(usual), at: join(home.folder, usual), access: 'read' }),
  );
  return [...wanted('read', [...new Set(paths)]), ...ofHome].filter(({ path }) => {
    const real = realPathOf(path);
    return real && !projects.some((folder) => liesIn(folder, real)) && !uncovers(hidden, real);
  });
}
