// The judge with the real node:test: a night under `loopx run`, a chat, and tests that are flaky or hang.

import { expect, test } from 'vitest';
import { homeFile, landed, night } from '../run/support.js';
import { soakTest } from '../support/soak.js';
import { project } from '../support/world.js';
import { ADD, ADDS, DOUBLE, DOUBLES, proved, START, testsOf } from './node-project.js';
import { planOf } from './support.js';

const writes = (files) =>
  Object.entries(files)
    .map(([path, text]) => `cat > ${path} <<'END'\n${text}END`)
    .join('\n');

const CONFIG = { checks: { test: { run: 'node --test' } } };

test('each spoiled offer goes back with its cause, and the record says what stands behind the work', async () => {
  const double = { 'src/double.js': DOUBLE, 'test/double.test.js': testsOf('double', DOUBLES) };
  const { repo, world, code } = await night({
    config: CONFIG,
    files: START,
    todos: ['a', { id: 'b', depends_on: ['a'] }],
    steps: {
      a: ['echo "// tried" >> src/add.js; echo "I FAILED"', writes({ 'src/add.js': ADD, ...double })],
      b: [
        writes({
          'src/double.js': 'exports.half = (n) => n / 2;\n',
          'test/double.test.js': testsOf('double', { halves: 'code.half(2)' }),
        }),
        `${writes({ ...double, 'src/add.js': ADD.replace('a + b', 'b + a') })}\nresult 'untested: A refactor'`,
      ],
    },
  });
  expect(landed(code)).toEqual(['a', 'b']);
  expect(homeFile(world, 'packet-a-1')).toContain('"untested: WHY"');
  expect(homeFile(world, 'packet-a-2')).toMatch(/No test proves this work.*"untested: REASON"/s);
  expect(homeFile(world, 'packet-b-2')).toMatch(
    /has lost test\/double\.test\.js > doubles \(missing\).*asserts nothing/s,
  );
  expect((await repo.ok('todo show a')).todo).toMatchObject({
    proof: 'proved',
    proving_tests: ['test/double.test.js > doubles'],
    broken_lines: { search: 'whole', unnoticed: [{ file: 'src/double.js', line: 2 }] },
  });
  expect((await repo.ok('todo show b')).todo).toMatchObject({
    proof: 'checks_pass',
    untested: { reason: 'A refactor', by: expect.stringMatching(/^job-/) },
  });
});

soakTest('work that ends the tests of other work is found out when the two are put together', async () => {
  const guard =
    'if (require("node:fs").existsSync("src/double.js") && /double/.test(process.argv[1])) process.exit(0);\n';
  const { world, code } = await night({
    config: CONFIG,
    files: START,
    todos: ['a', { id: 'b', prove: false }],
    input: { jobs: 2 },
    steps: {
      a: writes({
        'src/double.js': 'require("./add.js");\nexports.double = (n) => n * 2;\n',
        'test/double.test.js': testsOf('double', DOUBLES),
      }),
      b: [
        `await 'git -C "$HOME/remote.git" cat-file -e loopx/goal/ship:src/double.js 2>/dev/null'\n${writes({ 'src/add.js': guard + ADD })}`,
        writes({ 'src/add.js': `${ADD}// Nothing ends early.\n` }),
      ],
    },
  });
  expect(homeFile(world, 'packet-b-2')).toContain('tests are lost: test/double.test.js > doubles (missing)');
  expect(landed(code)).toEqual(['a', 'b']);
});

soakTest('in a chat, a test that checks nothing new is refused, and the turn stays open for a real one', async () => {
  const { repo } = await project({
    plan: planOf([{ id: 'a' }]),
    files: { ...START, '.loopx/config.yaml': JSON.stringify(CONFIG) },
  });
  const one = await repo.lane('one');
  const withTest = (body) => ({ 'test/add.test.js': testsOf('add', { ...ADDS, texts: body }) });
  const { error } = await one.turn({
    'src/add.js': ADD.replace('a + b', '+a + +b'),
    ...withTest('assert.equal(code.add(2, 2), 4)'),
  });
  expect(error).toMatchObject({ code: 'not_proved', next: [expect.stringContaining('--untested "REASON"')] });
  expect(error.message).toContain('test/add.test.js > texts passes on the old code too');
  const { todo } = await one
    .write(withTest('assert.equal(code.add("2", "2"), 4)'))
    .ok('turn finish --summary Done --done');
  expect(todo).toMatchObject({ proof: 'proved', proving_tests: ['test/add.test.js > texts'], broken_lines: { of: 1 } });
});

/** A statement that is true on the runs of its test that are listed, counted from 1. */
const onRuns = (...runs) =>
  `(require('fs').appendFileSync(process.env.HOME + '/n', 'x'), [${runs}].includes(require('fs').statSync(process.env.HOME + '/n').size))`;

test.each([
  ['on the work', `assert.equal(${onRuns(1)}, false)`],
  ['on the old code', `assert.equal(${onRuns(2)}, false)`],
])('a test that fails by chance %s is named, and is no proof', async (_, shaky) => {
  const change = { 'src/add.js': `${ADD}// A comment\n`, 'test/shaky.test.js': testsOf('add', { shaky }) };
  expect(await proved(change)).toMatchObject({
    exit: 0,
    proof: 'checks_pass',
    flaky_tests: ['test/shaky.test.js > shaky'],
  });
});

test('a gutted test of types that the script runs is a weakened check', async () => {
  const start = {
    'package.json': JSON.stringify({ scripts: { test: 'node --test && node typings/index.test-d.js' } }),
    'typings/index.test-d.js': "require('node:assert');\nconst expectType = () => {};\nexpectType(1);\n",
  };
  const flags = '--test "npm test" --max-time 1s';
  expect(await proved({ 'typings/index.test-d.js': '' }, { start, flags })).toMatchObject({
    exit: 3,
    lost_tests: ['typings/index.test-d.js (asserts nothing now)'],
  });
});

test('a test that is deleted together with a dependency is lost, though the old code no longer loads', async () => {
  const manifest = (dependencies) => JSON.stringify({ dependencies });
  const [one, two] = [{ doubles: DOUBLES.doubles }, { ...DOUBLES, zero: 'assert.equal(code.double(0), 0)' }];
  const start = {
    'package.json': manifest({ plus: '1', matchers: '1' }),
    'src/add.js': "exports.add = require('plus');\n",
    'src/double.js': DOUBLE,
    'test/double.test.js': `require('matchers');\n${testsOf('double', two)}`,
    'test/other.test.js': testsOf('double', { refuses: 'assert.throws(() => code.double(2000))' }),
  };
  const change = {
    'package.json': manifest({}),
    'src/add.js': ADD,
    'test/add.test.js': testsOf('add', { adds: ADDS.adds }),
    'test/double.test.js': testsOf('double', one),
  };
  expect(await proved(change, { start })).toMatchObject({
    exit: 3,
    lost_tests: ['test/add.test.js > adds zero (missing)', 'test/double.test.js (fails in its old form)'],
  });
});

soakTest('a broken line that hangs the tests is stopped', async () => {
  const wait =
    'const next = (n) => Math.max(n, 1);\nexports.count = () => {\n  if (!next(0)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);\n  return 4;\n};\n';
  const start = {
    'src/count.js': wait,
    'test/count.test.js': testsOf('count', { counts: 'assert.ok(code.count() > 3)' }),
  };
  const verdict = await proved(
    { 'src/count.js': wait.replace('n, 1', 'n, 2') },
    { start, flags: '--test "node --test"' },
  );
  expect(verdict).toMatchObject({
    exit: 0,
    broken_lines: { search: 'whole' },
    unnoticed: [{ change: expect.stringContaining('changed back') }],
  });
});

soakTest('a test that hangs on the old code is stopped, and proves the work', async () => {
  const start = {
    'src/wait.js': 'exports.wait = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);\n',
  };
  const change = {
    'src/wait.js': 'exports.wait = () => 1;\n',
    'test/wait.test.js': testsOf('wait', { returns: 'code.wait()' }),
  };
  expect(await proved(change, { start })).toMatchObject({
    proof: 'proved',
    proving_tests: ['test/wait.test.js > returns'],
  });
});
