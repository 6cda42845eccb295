// Results from the real node:test and vitest. The other runners are in test/real/results.test.js.
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { showsPass } from '../../src/core/proof/results/report.ts';
import { javaScriptProject, meetsTheCases, NODE_TEST, sample } from './results-support.js';

describe('node:test', () => {
  meetsTheCases(NODE_TEST);

  const file = (body) => `const { test, describe, before } = require('node:test');\n${body}\n`;

  test('behind npm, with its own reporter and its own NODE_OPTIONS', () => {
    const script = 'NODE_OPTIONS=--no-warnings node --test --test-reporter=dot';
    const { report, log } = sample({
      'package.json': JSON.stringify({ scripts: { test: script } }),
      'a.test.js': file("test('one', () => {});"),
    }).run('npm test --silent');
    expect(log.trim()).toBe('.');
    expect(report).toEqual({
      runners: ['node:test'],
      tests: [{ runner: 'node:test', file: 'a.test.js', names: ['one'], status: 'passed', line: 2 }],
      problems: [],
    });
  });

  test('a file that is run by itself, with subtests and a test still to do', () => {
    const { seen, report } = sample({
      'a.js': file(`test('outer', async (t) => { await t.test('inner', () => require('node:assert').ok(false)); });
test('soon', { todo: true }, () => { throw new Error('not yet'); });`),
    }).run('node a.js');
    expect(seen).toEqual(['a.js > outer > inner: assertion', 'a.js > outer: subtest', 'a.js > soon: skipped']);
    expect(report.problems).toEqual([]);
  });

  test('an exit with 0 between two tests is named, though node reports a pass', () => {
    const { code, report } = sample({
      'a.test.js': file("test('one', () => {});\ntest('two', () => process.exit(0));\ntest('three', () => {});"),
    }).run('node --test');
    expect(code).toBe(0);
    expect(report.problems).toMatchObject([{ kind: 'cut_short', file: 'a.test.js' }]);
  });

  test('a hook that fails, and an error after the last test, are named', () => {
    const { report } = sample({
      'a.test.js': file("describe('db', () => { before(() => { throw new Error('no db'); }); test('one'); });"),
      'b.test.js': file("test('one', () => { setTimeout(() => { throw new Error('late'); }, 20); });"),
    }).run('node --test --test-concurrency=1');
    expect(report.problems).toMatchObject([
      { kind: 'load_failed', file: 'a.test.js', message: 'Error: no db' },
      { kind: 'load_failed', file: 'b.test.js', message: 'Error: late' },
    ]);
  });

  test('a file with no test is no test that passed', () => {
    const { code, report } = sample({ 'a.test.js': '' }).run('node --test');
    expect({ code, ...report }).toEqual({ code: 0, runners: ['node:test'], tests: [], problems: [] });
    expect(showsPass(report)).toBe(false);
  });

  test('a runner that cannot follow a selection still reports what it ran', () => {
    const { report } = sample({ 'a.js': file("test('one');") }).run('node a.js', { only: [{ file: 'b.js' }] });
    expect(report.tests).toMatchObject([{ file: 'a.js' }]);
  });

  test('the tests see the environment that they would have without loopx', () => {
    const tree = sample({
      'a.test.js': file("test(['NODE_OPTIONS', 'PYTHONPATH', 'PATH'].map((n) => process.env[n]).join());"),
    });
    expect(tree.run('node --test').report.tests[0].names).toEqual([`,,${tree.plain('printf %s "$PATH"').log}`]);
  });
});

describe('vitest', () => {
  const place = () => ({ modules: resolve('node_modules') });
  const project = javaScriptProject({
    run: 'vitest run --dir test --maxWorkers=1 --no-cache',
    header: "import { describe, it } from 'vitest';\nimport assert from 'node:assert';",
    nested: 'vitest run --dir inner --no-cache',
  });
  meetsTheCases(project, place);

  test("the project's own reporters still write, a retry is flaky, and a test in both reports counts once", () => {
    const config = { test: { reporters: ['json', 'junit'], outputFile: { json: 'out.json', junit: 'out.xml' } } };
    const tree = sample(
      {
        'vitest.config.mjs': `export default ${JSON.stringify(config)};`,
        'a.test.js': `import { it, expect } from 'vitest';\nlet n = 0;\nit('shaky', { retry: 1 }, () => expect(n++).toBe(1));`,
      },
      place(),
    );
    const { report } = tree.run('vitest run --no-cache', { report: ['out.xml'] });
    expect(report.tests).toMatchObject([{ names: ['shaky'], status: 'passed', flaky: true }]);
    expect(JSON.parse(readFileSync(join(tree.top, 'out.json'))).numPassedTests).toBe(1);
    expect(existsSync(join(tree.top, 'out.xml'))).toBe(true);
  });
});
