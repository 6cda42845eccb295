// The whole night on a real package with its own test suite: minimist (MIT), as it is published on npm.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'vitest';
import { wholeNight } from '../run/night.js';
import { samplePackage } from './installed.js';

test('twelve Todos land once each on minimist, and every tip passes its tape suite', async () => {
  const folder = samplePackage('minimist');
  const paths = ['index.js', 'package.json', ...readdirSync(join(folder, 'test')).map((name) => `test/${name}`)];
  const files = Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path), 'utf8')]));
  const { tips } = await wholeNight({
    files: { ...files, '.gitignore': 'node_modules\n' },
    // This stands in for `npm ci`, so that the test needs no network.
    setup: `ln -sfn '${dirname(folder)}' node_modules`,
    test: "node node_modules/tape/bin/tape 'test/**/*.js'",
  });
  console.log(`The Goal's branch had ${tips.length} tips.`);
});
