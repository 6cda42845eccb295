import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import nodeModule from 'node:module';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { BIN, world } from '../support/world.js';

/** The launcher, installed beside a command line that prints a word from a second chunk. */
function installation() {
  const { home, root, env } = world();
  cpSync(dirname(BIN), join(root, 'bin'), { recursive: true });
  const build = (word) =>
    home.write({
      'dist/cli.cjs': 'process.stdout.write(require("./cli-word.cjs").word());',
      'dist/cli-word.cjs': `exports.word = () => '${word}';`,
    });
  build('one');
  const caches = join(root, '.cache/git-loopx');
  const start = (more, words = []) =>
    execFileSync(process.execPath, [join(root, 'bin/loopx.cjs'), ...words], {
      env: { ...env, ...more },
      encoding: 'utf8',
    });
  return { home, build, start, caches, folder: () => join(caches, readdirSync(caches)[0]) };
}

test('a changed source of the same length is run, and not its cached form', () => {
  const { build, start, folder } = installation();
  expect([start(), start(), readdirSync(folder()).length > 0]).toEqual(['one', 'one', true]);
  build('two');
  expect([start(), start()]).toEqual(['two', 'two']);
});

test('the command runs with a cache that is turned off or cannot be made', () => {
  const { home, start, caches } = installation();
  expect([start({ NODE_DISABLE_COMPILE_CACHE: '1' }), existsSync(caches)]).toEqual(['one', false]);
  home.write({ '.cache': 'A file is in the way.' });
  expect(start()).toBe('one');
});

test.skipIf(process.platform === 'win32')('a cache folder that others can write to is not used', () => {
  const { start, folder } = installation();
  start();
  for (const name of readdirSync(folder())) rmSync(join(folder(), name), { recursive: true });
  chmodSync(folder(), 0o777);
  expect([start(), readdirSync(folder())]).toEqual(['one', []]);
});

test.skipIf(nodeModule.enableCompileCache)('on Node 20, a sound cache file is kept and a damaged one replaced', () => {
  const { start, folder } = installation();
  start();
  const file = join(folder(), 'cli-word.cjs');
  const { ino } = statSync(file);
  expect([start(), statSync(file).ino]).toEqual(['one', ino]);
  const damaged = readFileSync(file);
  damaged.write('bad', damaged.lastIndexOf('one'));
  writeFileSync(file, damaged);
  expect([start(), readFileSync(file).equals(damaged)]).toEqual(['one', false]);
});

test('each command has a cache of its own, and text that a user typed names no folder', () => {
  const { start, caches } = installation();
  for (const words of [['status'], ['todo', 'add', 'one'], ['todo', 'add', 'two'], ['run', '../A sentence']])
    start({}, words);
  const commands = readdirSync(caches).map((name) => name.replace(/^.*-\d+-/, ''));
  expect(commands.sort()).toEqual(['run', 'status', 'todo-add']);
});
