// A small project that the real node:test checks, and the texts of its files.
import { world } from '../support/world.js';

export const ADD = 'exports.add = (a, b) => a + b;\n';
export const DOUBLE = 'exports.double = (n) => {\n  if (n > 1000) throw new Error("too large");\n  return n * 2;\n};\n';

/** A test file for a module of src/. Each test is a name and a statement, in which `code` is that module. */
export const testsOf = (module, tests) =>
  [
    "const assert = require('node:assert');\nconst { test } = require('node:test');",
    `const code = require('../src/${module}.js');`,
    ...Object.entries(tests).map(([name, body]) => `test('${name}', (t) => {\n  ${body};\n});`),
    '',
  ].join('\n');

export const ADDS = { adds: 'assert.equal(code.add(1, 2), 3)', 'adds zero': 'assert.equal(code.add(0, 0), 0)' };
export const DOUBLES = { doubles: 'assert.equal(code.double(4), 8)' };

export const START = { 'src/add.js': ADD, 'test/add.test.js': testsOf('add', ADDS) };

/** Commits `change` on a branch of the project, and gives what `loopx prove` says. */
export async function proved(change, { start, flags = '--test "node --test" --max-time 1s', message, env } = {}) {
  const repo = world().repo();
  repo.commit({ ...START, ...start });
  repo.git('switch -q -c work');
  repo.commit(change, message);
  return { ...(await repo.with(env).run('prove', flags)), repo };
}
