// The judge's rules, in memory.
import { describe, expect, test } from 'vitest';
import { checkFilesOf } from '../../src/core/proof/check-files.ts';
import { recordBrokenLines } from '../../src/core/proof/proof.ts';
import { blindSpotOf, tallyOf } from '../../src/core/proof/results/blind-spots.ts';
import { afterSecondLook, lossText, lostTests, newProblems } from '../../src/core/proof/results/lost.ts';
import { freshTests, reactionsIn } from '../../src/core/proof/results/noticing.ts';
import { submitWork } from '../../src/core/todo/done.ts';
import { reopenTodo } from '../../src/index.ts';
import { testsIn } from '../../src/proof/syntax/tests.ts';
import { givenGoal } from '../support/rules.js';

describe('the files of a check', () => {
  const FILES = {
    'package.json': JSON.stringify({
      scripts: {
        pretest: 'node scripts/prepare.js',
        test: 'run-s test:*',
        'test:unit': 'mocha',
        'test:types': 'tsd',
        lint: 'eslint .',
      },
    }),
    'apps/web/package.json': JSON.stringify({ scripts: { test: './run-tests.sh' } }),
    'apps/web/run-tests.sh': '#!/bin/sh\nset -e\nvitest run\n',
    Makefile: 'build:\n\tnode tools/build.js\ncheck: unit\n\t@sh hack/e2e.sh\nunit:\n\tgo test ./...\n',
    ...Object.fromEntries(
      [
        'scripts/prepare.js',
        'tools/build.js',
        'hack/e2e.sh',
        'cli.js',
        'greet.sh',
        'eslint.config.js',
        'typings/index.test-d.ts',
        'apps/web/a.test.js',
        'apps/api/b.test.js',
      ].map((path) => [path, '']),
    ),
  };
  const filesOf = (check) => checkFilesOf(check, { paths: new Set(Object.keys(FILES)), read: (path) => FILES[path] });

  test.each([
    [
      'npm test',
      true,
      ['scripts/prepare.js', 'typings/index.test-d.ts', 'test/new.js', 'pkg/conftest.py'],
      ['cli.js', 'eslint.config.js'],
    ],
    ['npm run lint', false, ['eslint.config.js', 'package.json'], ['apps/web/a.test.js', 'scripts/prepare.js']],
    ['cd apps/web && npm test', true, ['apps/web/run-tests.sh', 'apps/web/a.test.js'], ['apps/api/b.test.js']],
    ['pnpm -r test', true, ['apps/web/run-tests.sh', 'apps/api/b.test.js'], ['scripts/prepare.js']],
    ['make check', true, ['Makefile', 'hack/e2e.sh'], ['tools/build.js']],
    ['sh greet.sh', false, ['greet.sh'], ['cli.js']],
    ['./greet.sh | grep -q hello && node cli.js --help', false, [], ['greet.sh', 'cli.js']],
  ])('%s', (run, mayReport, inside, outside) => {
    const files = filesOf({ run });
    expect([[...inside, ...outside].filter(files.has), files.mayReport]).toEqual([inside, mayReport]);
  });

  test('`files` adds to them and takes from them', () => {
    const { has } = filesOf({ run: 'npm test', files: ['cases', '!typings/**'] });
    expect(['cases/1.txt', 'test/a.js', 'typings/index.test-d.ts', 'cli.js'].filter(has)).toEqual([
      'cases/1.txt',
      'test/a.js',
    ]);
  });
});

test.each([
  ['a.test.js', "test('a', () => { run('should be equal'); assert(true); expect(1).toBe(1); })", false],
  ['a.test.js', "test('a', () => { expect(run()).toBe(1); })", true],
  ['a.test.js', "const same = (a) => inner(a); function inner(a) { assert.ok(a) }\ntest('a', () => same(run()))", true],
  ['test_a.py', 'def test_a():\n    run()\n    assert True\n', false],
  ['test_a.py', 'def test_a():\n    assert 1 == run()\n', true],
  ['test_a.py', 'def test_a():\n    with pytest.raises(E):\n        run()\n', true],
  ['a_test.go', 'package a\nfunc TestA(t *testing.T) { expected := 1; if Run() != expected { t.Logf("bad") } }', false],
  ['a_test.go', 'package a\nfunc TestA(t *testing.T) { if Run() != 1 { t.Errorf("bad") } }', true],
  ['a_test.go', 'package a\nfunc TestA(t *testing.T) { rows{{Run(), 1}}.validate(t) }', true],
  ['test_a.py', 'def test_a():\n    def y(): run()\n    y()\ndef test_b():\n    def y(): assert run()\n', false],
  ['a.rs', '#[test]\nfn a() { let _ = run(); }', false],
  ['a.rs', '#[test]\nfn a() { assert_eq!(run(), 1); }', true],
])('in %s, %j asserts: %s', async (path, text, asserts) => {
  expect((await testsIn(path, text))[0].asserts).toBe(asserts);
});

const result = (name, more) => ({ runner: 'mocha', file: 'a.js', names: [name], status: 'passed', ...more });
const report = (...tests) => ({ runners: ['mocha'], tests, problems: [] });

describe('two reports', () => {
  test('a test is lost if it passed or failed before and no longer runs, or no longer asserts', () => {
    const before = report(
      result('gone'),
      result('red', { status: 'failed' }),
      result('still red', { status: 'failed' }),
      result('shaky', { flaky: true }),
      result('old name', { digest: 'body' }),
      result('gutted', { digest: 'full', asserts: true }),
    );
    const after = report(
      result('red', { status: 'skipped' }),
      result('still red', { status: 'failed' }),
      result('new name', { digest: 'body' }),
      result('gutted', { digest: 'empty', asserts: false }),
    );
    expect(lostTests(before, after).map(lossText).sort()).toEqual([
      'a.js > gone (missing)',
      'a.js > gutted (asserts nothing now)',
      'a.js > red (skipped)',
    ]);
    expect(freshTests(before, after).map(({ names }) => names[0])).toEqual(['gutted']);
  });

  test('a second run clears a test that comes back, and names that are made up each time', () => {
    const other = { file: 'b.js' };
    const before = report(result('gone'), result('sometimes'), result('for apple', other));
    const first = report(result('sometimes', { status: 'skipped' }), result('for pear', other));
    const second = report(result('sometimes'), result('for plum', other));
    const { losses, flaky } = afterSecondLook(lostTests(before, first), before, first, second);
    expect([losses.map(lossText), flaky]).toEqual([['a.js > gone (missing)'], [result('sometimes')]]);
  });

  test('the tally of a check names the tests that were skipped', () => {
    const some = report(result('a'), result('b'), result('c', { status: 'skipped' }));
    expect([some, report(result('a')), report()].map((each) => tallyOf('unit', each))).toEqual([
      'Check "unit" passes 2 tests and skips 1.',
      'Check "unit" passes 1 test.',
      undefined,
    ]);
  });

  test.each(['missing', 'cut_short', 'huge', 'malformed'])('a report that is %s is named', (kind) => {
    const bad = { ...report(), problems: [{ kind, file: 'junit.xml', message: 'Why' }] };
    expect([newProblems(report(result('a')), bad), newProblems(bad, bad)]).toEqual([bad.problems, []]);
    expect(blindSpotOf('test', bad)).toMatch(/does not tell about every test.*junit\.xml: Why/);
  });

  test.each([
    [{ cause: 'assertion', message: '4 !== 8' }, true, 'notices'],
    [{ cause: 'assertion', message: "'undefined' !== 'function'" }, true, 'lacks'],
    [{ cause: 'assertion', message: 'expected { add } to have property "sub"' }, true, 'lacks'],
    [{ cause: 'assertion', message: 'expected false to be true' }, true, 'lacks'],
    [{ cause: 'error', message: "Failed: No module named 'sub'" }, true, 'lacks'],
    [{ cause: 'missing' }, true, 'lacks'],
    [{ cause: 'error', message: 'panic: broken' }, true, 'notices'],
    [{ cause: 'error', message: 'panic: broken' }, false, 'silent'],
    [{ cause: 'compile' }, true, 'unrun'],
  ])('a test that fails with %j (asserts: %s) %s', (failure, asserts, reaction) => {
    const own = result('a', { asserts });
    expect(reactionsIn(report(own), report(result('a', { status: 'failed', ...failure })))(own)).toBe(reaction);
  });
});

describe('changed code', () => {
  const runs = [{ check: 'test', result: 'passed', summary: 'passed', digest: 'd' }];
  function offering(todo, proof) {
    const goal = givenGoal({ checks: ['test'] }).withTodo('a', todo);
    const one = goal.agent('one');
    const offer = {
      summary: 'Done',
      done: true,
      work: one.work({ changed: true }),
      proof: { weakened: [], changesCode: true, ...proof },
    };
    return { goal, one, done: one.write((tx, g) => submitWork(tx, g, g.todos.get('a'), offer, runs)) };
  }
  const tested = (kind) => ({ tested: { kind, why: 'Because.' } });

  test.each([
    [{}, tested('no_test')],
    [{ prove: true }, { ...tested('no_test'), untested: 'A refactor' }],
    [{ prove: true }, tested('unknown')],
  ])('of a Todo with %j goes back with %j', async (todo, proof) => {
    await expect(offering(todo, proof).done).toBeRefused('not_proved', { exit: 3 });
  });

  test.each([
    [{}, { ...tested('no_test'), untested: 'A refactor' }, { reason: 'A refactor', by: 'one' }],
    [{ prove: false }, tested('no_test'), { reason: expect.any(String), by: 'the plan' }],
    [{}, tested('unknown'), { reason: 'Because.', by: 'loopx' }],
    [{ prove: true }, tested('unbreakable'), { reason: 'Because.', by: 'loopx' }],
    [{}, { changesCode: false }, undefined],
  ])('of a Todo with %j lands with %j, and says who spared it the test', async (todo, proof, untested) => {
    const { goal, done } = offering(todo, proof);
    await done;
    expect([goal.todo('a').status, goal.todo('a').untested]).toEqual(['done', untested]);
  });

  test('keeps its proof and a later search, until it is reopened', async () => {
    const proof = {
      tested: { kind: 'proved', check: 'test', tests: ['a.js > adds'] },
      brokenLines: { search: 'pending', of: 2 },
    };
    const { goal, one, done } = offering({}, proof);
    await done;
    const found = { search: 'whole', tried: 2, unnoticed: [{ file: 'a.js', line: 3, change: 'negated' }] };
    for (const [tree, lines] of [
      ['another', { search: 'partial' }],
      [goal.todo('a').code.tree, found],
    ])
      await one.write((tx, g) => recordBrokenLines(tx, g, { todo: 'a', tree }, lines));
    expect(goal.todo('a')).toMatchObject({ proving_tests: ['a.js > adds'], broken_lines: { ...found, of: 2 } });
    await goal.person.call(reopenTodo, { id: 'a' });
    expect([goal.todo('a').proving_tests, goal.todo('a').broken_lines]).toEqual([undefined, undefined]);
  });
});
