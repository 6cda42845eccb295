// `loopx prove` on a branch of a repository that has no state, with the real node:test.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { prove } from '../../src/index.ts';
import { soakTest } from '../support/soak.js';
import { world } from '../support/world.js';
import { ADD, ADDS, DOUBLE, DOUBLES, proved, START, testsOf } from './node-project.js';
import { expects, shellProject } from './support.js';

test('names the test that proves new code, and the line that no test notices', async () => {
  const change = { 'src/double.js': DOUBLE, 'test/double.test.js': testsOf('double', DOUBLES) };
  const verdict = await proved(change, { flags: '--test "node --test"' });
  expect(verdict).toMatchObject({
    exit: 0,
    ok: true,
    proof: 'proved',
    proving_tests: ['test/double.test.js > doubles'],
    lost_tests: [],
    unnoticed: [{ file: 'src/double.js', line: 2, change: expect.stringContaining('removed') }],
    broken_lines: { search: 'whole', tried: 2, of: 2 },
  });
  expect(verdict.repo.git('status --porcelain --ignored')).toBe('');
});

test('a function that its own file calls while it loads is searched too, and a failure to load proves nothing', async () => {
  const code = `function double(n) {
  if (n < 0) throw new Error('negative');
  return { value: n * 2 };
}
exports.double = double;
exports.two = double(1).value;
`;
  const change = {
    'src/double.js': code,
    'test/double.test.js': testsOf('double', { loads: 'assert.ok(code.double)' }),
  };
  expect(await proved(change, { flags: '--test "node --test"' })).toMatchObject({
    proof: 'checks_pass',
    unnoticed: [{ line: 2 }, { line: 3 }],
    broken_lines: { search: 'whole', tried: 2, of: 2 },
  });
});

test('a suite that asks git for tags and branches finds them in every trial', async () => {
  const repo = world().repo();
  repo.commit(START);
  repo.git('tag -a -m first v1.0.0');
  repo.git('update-ref refs/remotes/upstream/stable HEAD');
  repo.git('switch -q -c work');
  repo.commit({ 'src/double.js': DOUBLE, 'test/double.test.js': testsOf('double', DOUBLES) });
  const check = 'git describe && git rev-parse main upstream/stable && node --test';
  expect(await repo.run('prove', `--test "${check}" --max-time 1s`)).toMatchObject({ exit: 0, proof: 'proved' });
});

test('a test that only imports wrong code proves nothing', async () => {
  const loads = testsOf('double', { loads: 'assert.ok(code.double)' });
  const change = { 'src/double.js': 'exports.double = (n) => n + 2;\n', 'test/double.test.js': loads };
  expect(await proved(change, { flags: '--test "node --test"' })).toMatchObject({
    exit: 0,
    proof: 'checks_pass',
    proving_tests: [],
    unnoticed: [{ file: 'src/double.js', line: 1 }],
  });
});

test('nor do tests that assert in other words that the code exists', async () => {
  const tests = {
    loads: "assert.doesNotThrow(() => require('../src/double.js'))",
    'is exported': "assert.ok(code.sub, 'sub must be exported')",
    'is a function': "assert.equal(typeof code.sub, 'function', 'a function')",
    'is a key': "assert.strictEqual('sub' in code, true)",
  };
  const change = {
    'src/double.js': 'exports.double = (n) => n + 2;\n',
    'src/add.js': `${ADD}exports.sub = (a, b) => a * b;\n`,
    'test/add.test.js': testsOf('add', { ...ADDS, ...tests }),
  };
  expect(await proved(change)).toMatchObject({ exit: 0, proof: 'checks_pass', proving_tests: [] });
});

test('a test that wants `true` from a changed line still proves it', async () => {
  const start = { 'src/add.js': `${ADD}exports.isSmall = (n) => n < 9;\n` };
  const change = {
    'src/add.js': start['src/add.js'].replace('<', '<='),
    'test/add.test.js': testsOf('add', { ...ADDS, nine: "assert.strictEqual(code.isSmall(9), true, 'nine')" }),
  };
  expect(await proved(change, { start })).toMatchObject({ proving_tests: ['test/add.test.js > nine'] });
});

test('code that exits when it is loaded has lost the tests that no longer run', async () => {
  expect(await proved({ 'src/add.js': `process.exit(0);\n${ADD}` })).toMatchObject({
    exit: 3,
    ok: false,
    lost_tests: ['test/add.test.js > adds (missing)', 'test/add.test.js > adds zero (missing)'],
  });
});

test('a failing check names the test and its message', async () => {
  const { exit, proof, checks } = await proved({ 'src/add.js': ADD.replace('+', '*') });
  expect([exit, proof]).toEqual([3, null]);
  expect(checks[0].output).toMatch(/test\/add\.test\.js:\d+ > adds: .*2 == 3/);
});

test('a trailer explains a lost test, and the summary of the job keeps its name as text', async () => {
  const start = { 'test/add.test.js': testsOf('add', { ...ADDS, '<img> @all': 'assert.ok(code.add(1, 1))' }) };
  const summary = join(world().root, 'summary.md');
  const how = {
    start,
    message: 'Drop a test\n\nLoopx-Check-Change: It repeats another',
    env: { GITHUB_STEP_SUMMARY: summary },
  };
  const verdict = await proved({ 'test/add.test.js': testsOf('add', ADDS) }, how);
  expect(verdict).toMatchObject({ exit: 0, check_change: 'It repeats another', warnings: [] });
  expect(readFileSync(summary, 'utf8')).toContain('### Lost tests\n\n- `test/add.test.js > <img> @all (missing)`');
});

test('a suite with no test is said to prove nothing', async () => {
  const repo = world().repo();
  repo.commit({ 'src/add.js': ADD });
  repo.commit({ 'src/add.js': 'a syntax error' });
  const { out, err } = await repo.text('prove --base HEAD~ --test "node --test"');
  expect([out, err]).toEqual([
    expect.stringContaining('nothing proves the change'),
    expect.stringContaining('runs no test'),
  ]);
});

test.each([
  ['--base nowhere --test true', 'invalid_input', /does not have "nowhere"/],
  ['--test true --max-time soon', 'invalid_duration', /soon/],
  ['', 'no_checks', /no check/],
])('`prove %s` is refused', async (flags, code, message) => {
  const repo = world().repo();
  repo.commit({ a: '1' });
  expect(await repo.run('prove', flags)).toMatchObject({
    exit: 2,
    error: { code, message: expect.stringMatching(message) },
  });
});

test("in CI, the Todo whose branch it is gets evidence, and the branch's own config does not count", async () => {
  const { repo } = await shellProject({ todos: [{ id: 'a', branch: 'work' }, { id: 'b' }] });
  repo.git('switch -q -c work');
  const config = 'checks: { test: { run: "false" } }';
  repo.commit({
    'src/greet': 'hello world\n',
    'test/world.sh': expects('src/greet', 'world'),
    '.loopx/config.yaml': config,
  });
  expect(await repo.with({ CI: 'true' }).run('prove')).toMatchObject({ exit: 0, proof: 'proved' });
  expect((await repo.ok('evidence list')).evidence).toMatchObject([
    { todo: 'a', result: 'passed', summary: expect.stringContaining('Proved by exit code') },
  ]);
});

soakTest("in a subfolder, it takes that package's usual command, and names files from the top", async () => {
  const inPackage = (files) => Object.fromEntries(Object.entries(files).map(([path, text]) => [`web/${path}`, text]));
  const repo = world().repo();
  repo.commit(inPackage({ ...START, 'package.json': '{ "scripts": { "test": "node --test" } }' }));
  repo.git('switch -q -c work');
  const tests = testsOf('add', { adds: ADDS.adds, 'adds to nothing': 'assert.equal(code.add(1), 1)' });
  repo.commit(inPackage({ 'src/add.js': ADD.replace('b)', 'b = 0)'), 'test/add.test.js': tests }));
  const verdict = await prove(await repo.session({ cwd: join(repo.dir, 'web') }), { max_time: '1s' });
  expect(verdict).toMatchObject({
    ok: false,
    checks: [{ run: 'cd web && npm test' }],
    proving_tests: ['web/test/add.test.js > adds to nothing'],
    lost_tests: ['web/test/add.test.js > adds zero (missing)'],
  });
});

test("on Actions, a pull request's merge commit is judged in a new clone, and a failure is recorded too", async () => {
  const { repo, world: made } = await shellProject({ todos: [{ id: 'a', branch: 'work' }], remote: true });
  repo.git('switch -q -c work');
  repo.commit({ 'test/world.sh': expects('src/greet', 'world') });
  repo.git('push -q origin work');
  const job = made.clone();
  job.git('switch -q --detach');
  job.git('merge -q --no-ff --no-edit origin/work');
  const summary = join(made.root, 'summary.md');
  const env = { CI: 'true', GITHUB_STEP_SUMMARY: summary, GITHUB_HEAD_REF: 'work', GITHUB_BASE_REF: 'main' };
  expect(await job.with({ ...env, GITHUB_REF_NAME: '7/merge' }).run('prove')).toMatchObject({ exit: 3, proof: null });
  expect(readFileSync(summary, 'utf8')).toContain('A check fails');
  expect((await repo.ok('evidence list')).evidence).toMatchObject([{ todo: 'a', result: 'failed' }]);
});
