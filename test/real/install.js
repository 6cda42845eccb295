// Installs the outside programs that `npm run test:real` needs. It needs npm and micromamba.
// Usage: node test/real/install.js [NAME...]. With no name it installs all that are missing.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  CACHE,
  CONDA_PACKAGES,
  DEBIAN_PACKAGES,
  findProgram,
  NPM_EXTRAS,
  NPM_PACKAGES,
  NPM_TOOLS,
  SAMPLE_PACKAGES,
} from './installed.js';

function run(command, ...args) {
  console.log(`$ ${command} ${args.join(' ')}`);
  const { status, error } = spawnSync(command, args, { stdio: 'inherit' });
  if (error) console.error(error.message);
  return status === 0;
}

/** Each program gets a folder of its own, with a receipt that names the release once it is whole. */
function installOnce(name, release, install) {
  const folder = join(CACHE, name);
  const receipt = join(folder, `installed-${release.replaceAll('/', '+')}`);
  if (existsSync(receipt)) return true;
  if (!install(folder)) return false;
  writeFileSync(receipt, '');
  return true;
}

const fromNpm = (name, release) =>
  installOnce(name, release, (folder) =>
    run(
      'npm',
      'install',
      '--prefix',
      folder,
      '--no-audit',
      '--no-fund',
      '--loglevel',
      'error',
      release,
      ...(NPM_EXTRAS[name] ?? []),
    ),
  );

const fromConda = (name, release) =>
  installOnce(name, release, (folder) =>
    run('micromamba', 'create', '-qy', '-p', folder, '-c', 'conda-forge', ...release.split(' ')),
  );

/** These are the only programs outside the cache. Only root can install them. */
const fromDebian = (name) =>
  findProgram(name) !== undefined ||
  (run('apt-get', 'update', '-qq') && run('apt-get', 'install', '-qqy', '--no-install-recommends', name));

const FROM_NPM = { ...NPM_PACKAGES, ...NPM_TOOLS, ...SAMPLE_PACKAGES };

function install(name) {
  if (name in CONDA_PACKAGES) return fromConda(name, CONDA_PACKAGES[name]);
  return name in FROM_NPM ? fromNpm(name, FROM_NPM[name]) : fromDebian(name);
}

const all = [...Object.keys(CONDA_PACKAGES), ...DEBIAN_PACKAGES, ...Object.keys(FROM_NPM)];
const names = process.argv.length > 2 ? process.argv.slice(2) : all;
const unknown = names.find((name) => !all.includes(name));
if (unknown) throw new Error(`There is no program "${unknown}". They are ${all.join(', ')}.`);

mkdirSync(CACHE, { recursive: true });
const failed = names.filter((name) => !install(name));
if (failed.length > 0) {
  console.error(`Could not install ${failed.join(', ')}.`);
  process.exitCode = 1;
}
