// A copy of the project gets one more file in src/agents/hosts/, and is built. Nothing else in it is changed.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { fresh, homeFile, planFile } from '../run/support.js';
import { IS_SOAK } from '../support/soak.js';

const DESCRIPTOR = `import type { Host } from '../host.ts';

export default {
  id: 'acme-cli',
  name: 'Acme CLI',
  tested: { against: 'stand-in', detail: 'a shell script' },
  program: { command: 'acme', install: 'npm install -g acme' },
  marks: { anyOf: [{ set: ['ACME_SESSION'] }] },
  limitMessages: [/the acme tank is empty/],
  preset: {
    name: 'acme',
    keyVariables: ['ACME_FUEL'],
    reportsCost: false,
    needs: { name: 'acme', modelHosts: () => [], variables: /^ACME_URL$/, settings: [], logins: [], sessions: [] },
    command: () => ({ argv: ['acme', '--quiet'], packet: 'stdin' }),
  },
} satisfies Host;
`;

const PROGRAM = `#!/bin/sh
[ "$1" = --quiet ] || exit 0
echo "agent:$ACME_FUEL" >> "$HOME/keys"
echo "The Acme tank is empty. Try again in 3 hours."
`;

function builtWithAcme(copy) {
  for (const path of ['src', 'scripts', 'schemas', 'bin', 'package.json', 'tsconfig.json', 'LICENSE'])
    cpSync(path, join(copy, path), { recursive: true });
  symlinkSync(join(process.cwd(), 'node_modules'), join(copy, 'node_modules'), 'junction');
  writeFileSync(join(copy, 'src/agents/hosts/acme.ts'), DESCRIPTOR);
  execFileSync(process.execPath, ['scripts/build.js', '--no-types'], { cwd: copy });
  writeFileSync(join(copy, 'bin/acme'), PROGRAM, { mode: 0o755 });
  return join(copy, 'bin');
}

test.skipIf(!IS_SOAK || process.platform === 'win32')('a new host is one file, which start-up does not load', () => {
  const { world, repo } = fresh({ config: { checks: { test: { run: 'echo "check:$ACME_FUEL" >> "$HOME/keys"' } } } });
  const bin = builtWithAcme(join(world.root, 'copy'));
  const loopx = (words, { env, nodeFlags = [] } = {}) =>
    spawnSync(process.execPath, [...nodeFlags, join(bin, 'loopx.cjs'), ...words], {
      cwd: repo.dir,
      env: { ...repo.env, PATH: bin + delimiter + repo.env.PATH, ACME_FUEL: 'kerosene', ...env },
      encoding: 'utf8',
    }).stdout;
  const json = (words, options) => JSON.parse(loopx([...words, '--json'], options));

  expect(loopx(['run', '--help'])).toMatch(/--with <AGENT>\s+one of acme, claude,.*the agent host: acme-cli,/s);
  expect(json(['host', 'list']).hosts[0]).toMatchObject({ id: 'acme-cli', headless: ['acme', '--quiet'] });
  expect(json(['host', 'install', 'acme-cli', '--dry-run']).steps).toEqual([expect.stringContaining('--with acme')]);

  const { goals } = json(['run', '--plan', planFile(repo, ['a']), '--with', 'acme', '--until-idle']);
  expect(goals[0].waiting_on).toMatchObject([{ what: expect.stringContaining('usage limit') }]);
  expect(new Set(homeFile(world, 'keys').trim().split('\n'))).toEqual(new Set(['check:', 'agent:kerosene']));

  const inside = { env: { ACME_SESSION: '1' } };
  expect(json(['start-goal', '--agent-id', 'mine', '--new-peer'], inside).host_surface).toBe('acme-cli');

  const listsModules = join(world.root, 'modules.cjs');
  const print = "require('fs').writeFileSync(process.env.HOME + '/modules', Object.keys(require.cache).join('\\n'))";
  writeFileSync(listsModules, `process.on('exit', () => ${print});`);
  loopx(['status'], { env: { NODE_DISABLE_COMPILE_CACHE: '1' }, nodeFlags: ['--require', listsModules] });
  const loaded = homeFile(world, 'modules')
    .split('\n')
    .map((file) => readFileSync(file, 'utf8'));
  const isLoaded = (text) => loaded.some((code) => code.includes(text));
  expect([isLoaded('ACME_SESSION'), isLoaded('ACME_FUEL')]).toEqual([true, false]);
});
