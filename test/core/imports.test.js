import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { expect, test } from 'vitest';
import { world } from '../support/world.js';

const BIOME = createRequire(import.meta.url).resolve('@biomejs/biome/bin/biome');

test('the linter refuses an import circle, and an import that points the wrong way', () => {
  const { dir, env } = world()
    .repo()
    .write({
      'biome.json': readFileSync(new URL('../../biome.json', import.meta.url)),
      '.gitignore': 'dist\n',
      'src/app/ping.ts': "import { pong } from './pong.ts';\nexport const ping = () => pong;\n",
      'src/app/pong.ts': "import { ping } from './ping.ts';\nexport const pong = () => ping;\n",
      'src/core/wrong-way.ts': "import { ping } from '../app/ping.ts';\nexport const wrong = ping;\n",
      'src/cli/right-way.ts': "import { ping } from '../app/ping.ts';\nexport const right = ping;\n",
    });
  const options = { cwd: dir, env, encoding: 'utf8' };
  const { status, stdout, stderr } = spawnSync(process.execPath, [BIOME, 'lint', '--reporter=github', 'src'], options);
  const found = [...stdout.matchAll(/title=lint\/\w+\/(\w+),file=[^,]*?([\w-]+\.ts)/g)].map(
    ([, rule, file]) => `${file} ${rule}`,
  );
  expect([status, found.sort()], stdout + stderr).toEqual([
    1,
    ['ping.ts noImportCycles', 'pong.ts noImportCycles', 'wrong-way.ts noRestrictedImports'],
  ]);
});
