// Installs the real agent hosts from npm into a scratch folder, for `npm run test:real`.
// Usage: node test/real/install.js [NAME...]. With no name it installs all that are missing.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { HOSTS_FOLDER, NODE_FOLDER, PACKAGES } from './hosts/packages.js';

/** Runs an installer, unless an earlier run has installed `what` in `folder`. */
function install(what, folder, [program, ...args]) {
  const receipt = join(folder, `installed-${what.replaceAll('/', '+')}`);
  if (existsSync(receipt)) return;
  console.log(`Installing ${what} in ${folder}`);
  if (spawnSync(program, args, { stdio: 'inherit' }).status === 0) writeFileSync(receipt, '');
  else console.error(`${program} could not install ${what}, so the tests that need it will be skipped.`);
}

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PACKAGES);
const unknown = names.find((name) => !PACKAGES[name]);
if (unknown) throw new Error(`There is no host program "${unknown}". They are ${Object.keys(PACKAGES).join(', ')}.`);

mkdirSync(HOSTS_FOLDER, { recursive: true });
// Pi and Claude's ACP adapter need Node 22.
if (Number.parseInt(process.versions.node, 10) < 22) {
  install('nodejs', NODE_FOLDER, ['micromamba', 'create', '-qy', '-p', NODE_FOLDER, '-c', 'conda-forge', 'nodejs=24']);
}
// Each gets a folder of its own, since both versions of OpenCode have a program named `opencode`.
for (const name of names) {
  const folder = join(HOSTS_FOLDER, name);
  const flags = ['--prefix', folder, '--no-audit', '--no-fund', '--loglevel', 'error'];
  install(PACKAGES[name], folder, ['npm', 'install', ...flags, PACKAGES[name]]);
}
