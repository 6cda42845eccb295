import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { expect, test } from 'vitest';
import { world } from '../support/world.js';

const BIOME = createRequire(import.meta.url).resolve('@biomejs/biome/bin/biome');

test('the linter refuses an import circle, an import that points the wrong way, and a launch outside exec', () => {
  const { dir, env } = world()
    .repo()
    .write({
      'biome.json': readFileSync(new URL('../../biome.json', import.meta.url)),
      '.gitignore': 'dist\n',
      'src/app/ping.ts': "import { pong } from './pong.ts';\nexport const ping = () => pong;\n",
      'src/app/pong.ts': "import { ping } from './ping.ts';\nexport const pong = () => ping;\n",
      'src/core/wrong-way.ts': "import { ping } from '../app/ping.ts';\nexport const wrong = ping;\n",
      'src/core/todo/wrong-way-too.ts': "import { ping } from '../../app/ping.ts';\nexport const wrong = ping;\n",
      'src/engine/spawns.ts': "export { spawn } from 'node:child_process';\n",
      'src/cli/spawns-too.ts': "export { simpleGit } from 'simple-git';\n",
      'src/app/no-role.ts': "export { runCommand } from '../exec/process/run.ts';\n",
      'src/exec/may-spawn.ts': "export { spawn } from 'cross-spawn';\n",
      'src/cli/right-way.ts': "import { ping } from '../app/ping.ts';\nexport const right = ping;\n",
    });
  const options = { cwd: dir, env, encoding: 'utf8' };
  const { status, stdout, stderr } = spawnSync(process.execPath, [BIOME, 'lint', '--reporter=github', 'src'], options);
  const found = [...stdout.matchAll(/title=lint\/\w+\/(\w+),file=[^,]*?([\w-]+\.ts)/g)].map(
    ([, rule, file]) => `${file} ${rule}`,
  );
  expect([status, found.sort()], stdout + stderr).toEqual([
    1,
    [
      'no-role.ts noRestrictedImports',
      'ping.ts noImportCycles',
      'pong.ts noImportCycles',
      'spawns-too.ts noRestrictedImports',
      'spawns.ts noRestrictedImports',
      'wrong-way-too.ts noRestrictedImports',
      'wrong-way.ts noRestrictedImports',
    ],
  ]);
});

test('the linter knows every folder of src above core, and lets no two import each other', () => {
  const entries = readdirSync(new URL('../../src', import.meta.url), { withFileTypes: true });
  const folders = entries.flatMap((entry) =>
    entry.isDirectory() && !['generated', 'core'].includes(entry.name) ? entry.name : [],
  );
  const { overrides } = JSON.parse(readFileSync(new URL('../../biome.json', import.meta.url)));
  const forbids = (from, to) =>
    overrides
      .filter(({ includes }) => includes.includes(`src/${from}/**`))
      .flatMap(({ linter }) => linter.rules.style?.noRestrictedImports?.options.patterns ?? [])
      .some(({ group }) => group.includes(`../**/${to}/**`));
  const unguarded = folders.flatMap((a) =>
    folders.flatMap((b) => (a < b && !forbids(a, b) && !forbids(b, a) ? `${a} ${b}` : [])),
  );
  expect(unguarded).toEqual([]);
});
