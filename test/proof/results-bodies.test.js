// A test that is renamed or moved is followed by its body, from the source of each language.
import { expect, test } from 'vitest';
import { compareReports } from '../../src/core/proof/results/compare.ts';
import { withBodies } from '../../src/proof/results/bodies.ts';

const reportOf = (file, text, names) =>
  withBodies({ tests: names.map((each) => ({ file, names: each, status: 'passed' })) }, () => text);

test.each([
  ['js', (name, sum) => `it('${name}', () => check(${sum}));`, (name) => [[name]]],
  [
    'js',
    (name, sum) => `it.each([1, 2])('${name} %i', () => check(${sum}));`,
    (name) => [[`${name} 1`], [`${name} 2`]],
  ],
  [
    'py',
    (name, sum) => `@pytest.mark.parametrize("n", [1])\ndef test_${name}(n):\n    assert ${sum}\n`,
    (name) => [[`test_${name}[1]`]],
  ],
  [
    'go',
    (name, sum) => `package a\nfunc Test${name}(t *testing.T) { table(t, ${sum}) }\n`,
    (name) => [[`Test${name}`], [`Test${name}`, 'row']],
  ],
  ['rs', (name, sum) => `mod tests { #[test] fn ${name}() { check(${sum}); } }`, (name) => [['tests', name]]],
])('in a .%s file, only the same body makes up for a test that is gone', async (ending, source, names) => {
  const before = await reportOf(`a_test.${ending}`, source('Old', '1 + 2'), names('Old'));
  const lostWith = async (sum) =>
    compareReports(before, await reportOf(`b_test.${ending}`, source('New', sum), names('New'))).lost;
  expect(await lostWith('1+2')).toEqual([]);
  expect(await lostWith('0')).toHaveLength(before.tests.length);
});

test('tests with equal names each get their own body and line', async () => {
  const { tests } = await reportOf('a.js', "it('a', () => one());\nit('a', () => two());", [['a'], ['a']]);
  expect(tests.map(({ line }) => line)).toEqual([1, 2]);
  expect(tests[0].digest).not.toBe(tests[1].digest);
});

test('a test is found by its own name where its group does not hold it', async () => {
  const report = { tests: [{ file: 'a.js', names: ['sums', 'adds'], status: 'passed' }] };
  const { tests } = await withBodies(report, () => "suite('sums');\ntest('adds', function () { add(1, 2); });\n");
  expect(tests).toMatchObject([{ line: 2, asserts: false }]);
});
