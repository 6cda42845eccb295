// Builds on install, and before the demo and the tests. It first fetches any build tools that are missing.
import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const npm = (command) =>
  execSync(
    `npm ${command} --include=dev --ignore-scripts --global=false --location=project --prefix=. --no-audit --no-fund`,
    { stdio: ['ignore', 2, 2] },
  );

// During `npm install -g URL`, npm runs this twice: in an install inside its clone, which sets this variable, and then
// to pack the clone. The second build is the one that is used.
if (process.env._PACOTE_NO_PREPARE_ && process.env.npm_config_global === 'true') process.exit(0);

// It passes "global" on to that inner install, which therefore fetches no development dependency.
if (!existsSync('node_modules/rolldown')) npm('ci');

// The bundler's native part asks for Node 20.19, so npm skips it on an older Node 20, where it works as well.
const natives = Object.entries(JSON.parse(readFileSync('package-lock.json', 'utf8')).packages).filter(
  ([path, { os, cpu }]) =>
    path.startsWith('node_modules/@rolldown/binding-') && os?.includes(process.platform) && cpu?.includes(process.arch),
);
if (natives.length > 0 && !natives.some(([path]) => existsSync(path))) {
  const names = natives.map(([path, { version }]) => `${path.replace('node_modules/', '')}@${version}`);
  npm(`install --no-save --force ${names.join(' ')}`);
}

await import('./build.js');
