// Comparing two reports, the cause of a failure, and the words for it.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { causeOf } from '../../src/core/proof/results/cause.ts';
import { afterRetries, compareReports } from '../../src/core/proof/results/compare.ts';
import { failuresIn } from '../../src/core/proof/results/failures.ts';
import { titleOf } from '../../src/core/proof/results/report.ts';

const result = (status) => (name, more) => ({ runner: 'jest', file: 'a.js', names: [name], status, ...more });
const [passed, failed, skipped] = ['passed', 'failed', 'skipped'].map(result);
const compare = (before, after) => compareReports({ tests: before }, { tests: after });
const lost = (before, after) => compare(before, after).lost.map((each) => `${titleOf(each.before)}: ${each.now}`);

describe('lost tests', () => {
  test('a test that passed is lost if it is missing, skipped or failing now', () => {
    const before = ['kept', 'gone', 'off', 'red'].map((name) => passed(name));
    expect(lost(before, [passed('kept'), skipped('off'), failed('red')]).sort()).toEqual([
      'a.js > gone: missing',
      'a.js > off: skipped',
      'a.js > red: failed',
    ]);
  });

  test('a test that did not pass cannot be lost, and is fixed once it passes', () => {
    const found = compare([failed('a'), skipped('b'), failed('c')], [passed('c'), passed('d')]);
    expect(found).toMatchObject({ lost: [], fixed: [{ after: passed('c') }], added: [passed('d')] });
  });

  test('tests with equal names are counted, in whatever order they ran', () => {
    expect(lost([passed('a'), skipped('a'), passed('a')], [skipped('a'), passed('a'), passed('a')])).toEqual([]);
    expect(lost([passed('a'), passed('a')], [passed('a')])).toEqual(['a.js > a: missing']);
    expect(lost([passed('a')], [passed('a', { file: 'b.js' })])).toEqual(['a.js > a: missing']);
  });

  test('of tests with equal names, the body tells which one is new', () => {
    const [old, fresh] = [passed('a', { digest: '1' }), passed('a', { digest: '2' })];
    expect(compare([old], [fresh, old]).added).toEqual([fresh]);
  });

  test.each([
    ['at 2026-01-02T03:04:05.678Z', 'at 2026-01-03T11:00:59.001Z'],
    ['on Fri Jan 02 2026 03:04:05', 'on Sat Feb 07 2026 13:14:15'],
    ['since 1767322445678', 'since 1767322449999'],
    ['user 3f2b8c1e-9d4a-4e7b-8a6c-0d1e2f3a4b5c', 'user 00000000-aaaa-4bbb-8ccc-dddddddddddd'],
    ['id k3j9x0qa', 'id 8zzp1mnb'],
    ['commit deadbeefcafe', 'commit 012345678901'],
    ['with 0.123456789', 'with 0.98765432101'],
    ['GET http://localhost:41233/', 'GET http://localhost:5001/'],
    ['reads /tmp/run-AbCdEf/x.txt', 'reads /tmp/run-GhIjKl/x.txt'],
    ['test_repr[<Box at 0x7f3a2c001230>]', 'test_repr[<Box at 0x7fffee00aa10>]'],
    ['took 12 ms', 'took 7 ms'],
  ])('a generated name is the same test: %s', (before, after) => {
    expect(compare([passed(before)], [passed(after)])).toMatchObject({ lost: [], added: [] });
    expect(lost([passed(before)], [failed(after)])).toEqual([`a.js > ${before}: failed`]);
    expect(lost([passed(before)], [])).toHaveLength(1);
  });

  test.each([
    ['adds 1 and 2', 'adds 3 and 4'],
    ['answers 404', 'answers 500'],
    ['reads base64', 'reads sha256'],
  ])('a name with other data is another test: %s', (before, after) => {
    expect(lost([passed(before)], [passed(after)])).toHaveLength(1);
  });

  test('a new test of the same shape does not make up for one that is skipped under its own name', () => {
    expect(lost([passed('year 2024')], [skipped('year 2024'), passed('year 2025')])).toHaveLength(1);
  });

  test('the same body may pass under another name, or in another file', () => {
    const [before, after] = [passed('old', { digest: '1' }), passed('new', { digest: '1', file: 'b.js' })];
    expect(compare([before], [after])).toMatchObject({ lost: [], added: [], renamed: [{ before, after }] });
    expect(lost([before], [skipped('old'), after])).toEqual([]);
    expect(lost([before], [{ ...after, status: 'skipped' }])).toHaveLength(1);
    expect(lost([before], [{ ...after, digest: '2' }])).toHaveLength(1);
  });

  test('the rows of a table share a body, and do not stand in for each other', () => {
    const row = { digest: '1' };
    expect(lost([passed('x', row), passed('y', row)], [passed('y', row)])).toEqual(['a.js > x: missing']);
    expect(lost([passed('x', row)], [failed('x', row), passed('y', row)])).toEqual(['a.js > x: failed']);
  });

  test('a test that needs a retry is flaky, and is lost only if it no longer runs', () => {
    const shaky = passed('a', { flaky: true });
    expect(compare([passed('a')], [shaky])).toMatchObject({ lost: [], flaky: [shaky] });
    expect(compare([failed('a')], [shaky])).toMatchObject({ fixed: [], flaky: [shaky] });
    expect(compare([shaky], [failed('a')])).toMatchObject({ lost: [], flaky: [failed('a')] });
    expect(lost([shaky], [])).toEqual(['a.js > a: missing']);
  });

  test('a test that passes when the whole check is tried again is flaky', () => {
    const last = afterRetries([{ tests: [failed('a'), passed('b')] }], {
      tests: [passed('a'), passed('b'), passed('c')],
    });
    expect(last.tests).toEqual([passed('a', { flaky: true }), passed('b'), passed('c')]);
  });

  test('in any order, nothing is lost but the passing tests that were taken out', () => {
    const any = fc
      .tuple(fc.constantFrom(passed, failed, skipped), fc.constantFrom('a', 'b', 'n 1000', 'n 2000'))
      .map(([make, name]) => make(name));
    const runs = fc.array(any).chain((all) => fc.tuple(fc.constant(all), fc.shuffledSubarray(all)));
    const passes = (tests) => tests.filter(({ status }) => status === 'passed').length;
    fc.assert(
      fc.property(runs, ([all, kept]) => {
        const found = compare(all, kept);
        expect([found.lost.length, found.added.length]).toEqual([passes(all) - passes(kept), 0]);
      }),
      { seed: 1 },
    );
  });
});

test.each([
  ["AssertionError: expected 'x is not a function' to be empty", 'assertion'],
  ['Error: expect(received).toBe(expected)', 'assertion'],
  ['assert 3 == 4', 'assertion'],
  ['assertion `left == right` failed', 'assertion'],
  ["SyntaxError: The requested module './a.js' does not provide an export named 'b'", 'missing'],
  ["Error: ENOENT: no such file or directory, open 'a.json'", 'missing'],
  ["ImportError: cannot import name 'b' from 'a'", 'missing'],
  ['a_test.go:7:30: undefined: Triple', 'missing'],
  ['error[E0425]: cannot find function `triple` in crate `sums`', 'missing'],
  ['error[E0308]: mismatched types', 'compile'],
  ["SyntaxError: Unexpected token ';'", 'compile'],
  ['SyntaxError: Unexpected end of JSON input', 'error'],
  ["AttributeError: 'NoneType' object has no attribute 'size'", 'error'],
  ['RangeError: too far\nCannot find module', 'error'],
])('%j has the cause "%s"', (message, cause) => expect(causeOf(message)).toBe(cause));

describe('the words for a failure', () => {
  test('name each test with its place and message, and leave out the groups that failed with it', () => {
    const tests = [passed('a'), failed('b', { line: 4, message: 'one\n  two' }), failed('c', { cause: 'subtest' })];
    const problems = [{ kind: 'cut_short', file: 'b.js', message: 'It ended.' }];
    expect(failuresIn({ tests, problems }, 900)).toBe('Failed: a.js:4 > b: one two\nCut short: b.js: It ended.');
  });

  test('fit their limit, count the rest, and cannot steer a terminal', () => {
    const tests = Array.from({ length: 40 }, (_, n) => failed(`\x1b[2J${n}`, { message: '漢'.repeat(900) }));
    const text = failuresIn({ tests, problems: [] }, 900);
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(900);
    expect(text).toMatch(/\nand 35 more failures$/);
    expect(text).not.toContain('\x1b');
  });

  test('are empty for a check that runs no tests', () => {
    expect(failuresIn({ tests: [], problems: [{ kind: 'missing', message: 'None.' }] }, 900)).toBe('');
  });
});
