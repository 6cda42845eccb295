// Runs a command on a small project with its results captured, and the cases that every test runner must meet.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { showsPass, titleOf } from '../../src/core/proof/results/report.ts';
import { prepareCapture } from '../../src/proof/results/capture.ts';

/** `modules` is a folder to link as node_modules, and `path` holds folders of programs. */
export function sample(files, { modules, path = [], env: more } = {}) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'loopx-sample-')));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  const top = join(home, 'a project');
  const write = (texts) => {
    for (const [name, text] of Object.entries(texts)) {
      mkdirSync(dirname(join(top, name)), { recursive: true });
      writeFileSync(join(top, name), text);
    }
  };
  mkdirSync(top);
  write(files);
  if (modules) symlinkSync(modules, join(home, 'node_modules'));
  const folders = [...path, join(home, 'node_modules/.bin'), dirname(process.execPath), '/usr/bin', '/bin'];
  const env = {
    HOME: home,
    PATH: folders.join(delimiter),
    NO_COLOR: '1',
    npm_config_update_notifier: 'false',
    ...more,
  };
  const shell = (run, variables) => {
    const options = { cwd: top, env: { ...env, ...variables }, encoding: 'utf8', timeout: 170_000 };
    const { status, stdout } = spawnSync('sh', ['-c', `exec 2>&1; ${run}`], options);
    return { code: status, log: stdout };
  };
  return {
    top,
    write,
    plain: (run) => shell(run),
    run(run, options) {
      const capture = prepareCapture({ run, top, env, ...options });
      try {
        const ended = shell(run, capture.variables);
        const report = capture.read();
        return { ...ended, report, seen: statusesIn(report) };
      } finally {
        void capture.remove();
      }
    },
  };
}

/** Each test as "file > names: status", with the cause of a failure. */
export const statusesIn = ({ tests }) =>
  tests.map((each) => `${titleOf(each)}: ${each.cause ?? each.status}${each.flaky ? ', flaky' : ''}`).sort();

/** A log's lines without what differs from run to run: numbers, stack frames, and the order. */
export const steady = (log) =>
  log
    .split('\n')
    .filter((line) => !/^\s+(?:at |\S+ \(node:|Duration|Compiling)|^Time:|^$/.test(line))
    .map((line) =>
      line
        .replace(/ \(?[\d.]+ ?m?s\)?$/, '')
        .replace(/0x\w+|[\d.]+/g, '0')
        .trim(),
    )
    .sort();

/** A project for one of the JavaScript runners. `header` gives a test file `describe`, `it` and `assert`. */
export function javaScriptProject({ run, header, nested, ...rest }) {
  const file = (body) => `${header}\nimport * as sums from '../sums.js';\n${body}\n`;
  const asModule = (text) =>
    rest.commonJs
      ? text
          .replace(/import (?:\* as )?(.+) from ('.+');/g, 'const $1 = require($2);')
          .replace(/export const /g, 'exports.')
      : text;
  const modules = (files) => Object.fromEntries(Object.entries(files).map(([name, text]) => [name, asModule(text)]));
  return {
    run,
    files: modules({
      'package.json': JSON.stringify({ type: rest.commonJs ? 'commonjs' : 'module', scripts: { test: run } }),
      'sums.js': 'export const add = (a, b) => a + b;\n',
      'test/add.test.js': file(`describe('add', () => {
  it('small', () => assert.equal(sums.add(1, 2), 3));
  it('zero', () => assert.equal(sums.add(0, 0), 0));
  it.skip('later', () => {});
});`),
      'test/other.test.js': file("it('other', () => {});"),
    }),
    passing: [
      'test/add.test.js > add > later: skipped',
      'test/add.test.js > add > small: passed',
      'test/add.test.js > add > zero: passed',
      'test/other.test.js > other: passed',
    ],
    failing: modules({
      'test/bad.test.js': file(`it('wrong', () => assert.equal(sums.add(1, 2), 4, 'not four'));
it('absent', () => sums.triple(1));
it('thrown', () => { throw new RangeError('too far'); });`),
    }),
    failures: ['absent: missing', 'thrown: error', 'wrong: assertion'].map((end) => `test/bad.test.js > ${end}`),
    unloadable: {
      missing: modules({ 'test/new.test.js': file("import gone from '../gone.js';\nit('new', () => gone());") }),
      compile: modules({ 'test/new.test.js': file("it('new', () => { let let = ; });") }),
    },
    exiting: modules({ 'sums.js': 'process.reallyExit(0);\nexport const add = () => 0;\n' }),
    nesting: modules({
      'inner/test/inner.spec.js': file("it('inner', () => assert.ok(false));").replace('../', '../../'),
      'test/other.test.js': file(`import { spawnSync } from 'node:child_process';
it('other', function () {
  this?.timeout?.(60000);
  const { status, stdout, stderr } = spawnSync(${JSON.stringify(nested)}, { shell: true, encoding: 'utf8' });
  assert.match(stdout + stderr, /inner/);
  assert.equal(status, 1);
}, 60000);`),
    }),
    selectedFile: { file: 'test/other.test.js' },
    selectedTest: { file: 'test/add.test.js', names: ['add', 'zero'] },
    ...rest,
  };
}

const ran = ({ seen }) => seen.filter((line) => !line.endsWith('skipped'));

/** `place` gives the options for `sample`. */
export function meetsTheCases(project, place = () => ({})) {
  const make = (more) => sample({ ...project.files, ...more }, place());

  test('every test is named with its file and status, and the log and exit code stay as they were', () => {
    const tree = make(project.failing);
    const plain = tree.plain(project.run);
    const { report, seen, code, log } = tree.run(project.run);
    expect(report.problems).toEqual([]);
    expect(seen).toEqual([...project.passing, ...project.failures].sort());
    expect(report.tests.find(({ cause }) => cause === 'assertion').message).toContain('not four');
    expect(JSON.stringify(report)).not.toContain(tree.top);
    expect(plain.code).not.toBe(0);
    expect({ code, log: steady(log) }).toEqual({ code: plain.code, log: steady(plain.log) });
  });

  test('a runner that a test starts adds nothing, in the middle of a script of several commands', () => {
    const { report, seen, code, log } = make(project.nesting).run(`node -e 0 && ${project.run} && echo over`);
    expect({ code, seen, problems: report.problems }, log).toEqual({ code: 0, seen: project.passing, problems: [] });
    expect(showsPass(report)).toBe(true);
  });

  test.each(Object.keys(project.unloadable))('a file that does not load is named, with the cause "%s"', (cause) => {
    const { report, log } = make(project.unloadable[cause]).run(project.run);
    const file = project.unloadedAs ?? Object.keys(project.unloadable[cause])[0];
    expect(report.problems, log).toContainEqual(expect.objectContaining({ kind: 'load_failed', file, cause }));
  });

  test('code that exits with 0 as it is loaded gives no pass', () => {
    const { report, log } = make(project.exiting).run(project.run);
    expect(report.problems, log).toContainEqual(expect.objectContaining({ kind: 'cut_short' }));
  });

  test('only the selected file runs', () => {
    const { file } = project.selectedFile;
    const result = make(project.failing).run(project.run, { only: [project.selectedFile] });
    expect(ran(result)).toEqual(project.passing.filter((line) => line.startsWith(file)));
    expect(result.report).toMatchObject({ problems: [] });
  });

  if (project.selectedTest)
    test('only the selected test runs', () => {
      const result = make().run(project.run, { only: [project.selectedTest] });
      expect(ran(result)).toEqual([`${titleOf(project.selectedTest)}: passed`]);
    });
}

export const NODE_TEST = javaScriptProject({
  run: 'node --test test/*.test.js',
  header: "import { describe, it } from 'node:test';\nimport assert from 'node:assert';",
  nested: 'unset NODE_TEST_CONTEXT; node --test inner/test/inner.spec.js',
  selectedTest: undefined,
});
