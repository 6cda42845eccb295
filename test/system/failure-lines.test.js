import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { failureIn, failureLines } from '../../src/system/failure-lines.ts';
import { run, scratch } from './support.js';

const numbered = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join('\n');
const NOISE = numbered(200, (index) => `cleaning up ${index}`);

test.each(['tap', 'spec'])("node:test's %s output gives the test, the values and the place", async (reporter) => {
  const cwd = scratch();
  const source = `const test = require('node:test');
    test('reports an error well', () => {});
    test('adds numbers', () => require('node:assert').strictEqual(1 + 1, 3));`;
  writeFileSync(join(cwd, 'a.cjs'), source);
  await run(`"${process.execPath}" --test-reporter=${reporter} a.cjs; seq 200`, { cwd });
  const lines = failureLines(join(cwd, 'log'));
  for (const part of ['adds numbers', '2 !== 3', 'a.cjs:3:']) expect(lines).toContain(part);
  expect(lines).not.toMatch(/an error well|node:internal|^200$/m);
});

test.each([
  ['a bare assertion', ['AssertionError at f:3'], []],
  ['tsc', ["a.ts(1,7): error TS2322: Type 'string' is not assignable to type 'number'."], []],
  ['a C compiler', ["a.c:3:5: error: 'x' undeclared"], ['a.c: In function main:']],
  [
    'vitest',
    [
      'FAIL  v.test.js > adds',
      'AssertionError: expected { a: 2 } to deeply equal { a: 3 }',
      '-   "a": 3,',
      '+   "a": 2,',
      '❯ v.test.js:1:70',
    ],
    ['✓ throws an Error: fine 1ms'],
  ],
  [
    'pytest',
    ['E       assert (1 + 1) == 3', 'test_a.py:3: AssertionError', 'FAILED test_a.py::test_adds - assert (1 + 1) == 3'],
    ['collected 2 items', 'test_a.py::test_error PASSED'],
  ],
])('the failure of %s is found in colour and before 200 other lines', (_, failure, before) => {
  const output = [...before, ...failure.map((line) => ` \x1b[31m${line}\x1b[39m`), NOISE].join('\r\n');
  expect(failureIn(output)).toBe(failure.join('\n'));
});

test('many failing tests and logged errors leave room for the assertion', () => {
  const output = [
    numbered(150, (n) => `Error: retry ${n}`),
    numbered(150, (n) => `× test ${n}`),
    'AssertionError: 2 is not 3',
  ];
  const lines = failureIn(output.join('\n'));
  expect(lines).toMatch(/× test 0\n[\s\S]*AssertionError: 2 is not 3$/);
  expect(Buffer.byteLength(lines)).toBeLessThanOrEqual(900);
});

test('with nothing recognised, the last lines are given, and any that sound like trouble', () => {
  expect(failureIn(NOISE, 31)).toBe('cleaning up 198\ncleaning up 199');
  expect(failureIn(`0 errors\nsh: tool: not found\n${NOISE}`, 40)).toBe('sh: tool: not found\ncleaning up 199');
});

test('a line that is too long is cut, and a missing log has no lines', () => {
  expect(failureIn('語'.repeat(5000), 30)).toBe(`${'語'.repeat(9)}…`);
  expect(failureLines(join(scratch(), 'gone'))).toBe('');
});
