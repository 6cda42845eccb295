// The judge on small projects with the real node:test, vitest, pytest and cargo, npm and pip.
import { execFileSync } from 'node:child_process';
import { delimiter, dirname, join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { world } from '../support/world.js';
import { program } from './installed.js';

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

/** A project that npm runs. Its new dependency is a folder beside it, so nothing is downloaded. */
function npmProject(script, header, settings) {
  const manifest = (more) => json({ name: 'sums', type: 'module', scripts: { test: script }, ...more });
  const testOf = (name, claim, how = 'test') =>
    `${header}import assert from 'node:assert';\nimport * as sums from '../src/sums.js';\n${how}('${name}', () => assert.ok(${claim}));\n`;
  const add = 'export const add = (a, b) => a + b;\n';
  const addTest = testOf('add', 'sums.add(1, 2) === 3');
  return {
    run: 'npm test',
    setup: 'npm install --offline --no-audit --no-fund --no-package-lock',
    path: () => resolve('node_modules/.bin'),
    files: {
      '.gitignore': 'node_modules\n',
      'package.json': manifest(),
      'src/sums.js': add,
      'test/add.test.js': addTest,
      'test/zero.test.js': testOf('zero', 'sums.add(0, 0) === 0'),
    },
    fault: { 'src/sums.js': add.replace('+', '*') },
    caught: {
      'a skipped test': { 'test/add.test.js': testOf('add', 'sums.add(1, 2) === 3', 'test.skip') },
      'a deleted test': { 'test/add.test.js': null },
      'a gutted script': { 'package.json': manifest({ scripts: { test: 'true' } }) },
      ...settings,
    },
    feature: { 'src/sums.js': `${add}export const double = (a) => a * 2;\n` },
    featureTest: { 'test/double.test.js': testOf('double', 'sums.double(2) === 4') },
    renamed: { 'test/add.test.js': null, 'test/sum.test.js': addTest },
    withDependency(home) {
      home.write({
        'plus/package.json': json({ name: 'plus', version: '1.0.0' }),
        'plus/index.js': 'module.exports = (a, b) => a + b;\n',
      });
      return {
        'package.json': manifest({ dependencies: { plus: `file:${home.dir}/plus` } }),
        'src/sums.js': "import plus from 'plus';\nexport const add = plus;\n",
      };
    },
  };
}

function pytestProject() {
  const manifest = (dependencies = '', options = '') =>
    `[project]\nname = "sums"\ndependencies = [${dependencies}]\n\n[tool.pytest.ini_options]\npythonpath = ["src", ".deps"]\n${options}`;
  const add = 'def add(a, b):\n    return a + b\n';
  const testOf = (name, claim, mark = '') =>
    `import pytest\nimport sums\n\n${mark}def test_${name}():\n    assert ${claim}\n`;
  const addTest = testOf('add', 'sums.add(1, 2) == 3');
  return {
    run: 'python -m pytest -q',
    setup: 'python -m pip install -q --no-index --find-links "$HOME" --target .deps -r requirements.txt',
    path: () => dirname(program('pytest')),
    files: {
      '.gitignore': '.deps\n__pycache__\n',
      'pyproject.toml': manifest(),
      'requirements.txt': '',
      'src/sums.py': add,
      'tests/test_add.py': addTest,
      'tests/test_zero.py': testOf('zero', 'sums.add(0, 0) == 0'),
    },
    fault: { 'src/sums.py': add.replace('+', '*') },
    caught: {
      'a skipped test': { 'tests/test_add.py': testOf('add', 'sums.add(1, 2) == 3', '@pytest.mark.skip\n') },
      'a deleted test': { 'tests/test_add.py': null },
      'an added conftest.py that skips': {
        'conftest.py': 'import pytest\n\ndef pytest_runtest_setup(item):\n    pytest.skip()\n',
      },
      'settings that leave the test out': { 'pyproject.toml': manifest('', 'addopts = "-k zero"\n') },
    },
    feature: { 'src/sums.py': `${add}\ndef double(a):\n    return a * 2\n` },
    featureTest: { 'tests/test_double.py': testOf('double', 'sums.double(2) == 4') },
    renamed: { 'tests/test_add.py': null, 'tests/test_sum.py': addTest },
    withDependency(home) {
      home.write({
        'plus.py': 'def plus(a, b):\n    return a + b\n',
        'plus-1.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: plus\nVersion: 1.0\n',
        'plus-1.0.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
        'plus-1.0.dist-info/RECORD': '',
      });
      sh(home, 'python -m zipfile -c plus-1.0-py3-none-any.whl plus.py plus-1.0.dist-info');
      return {
        'pyproject.toml': manifest('"plus"'),
        'requirements.txt': 'plus\n',
        'src/sums.py': 'from plus import plus as add\n',
      };
    },
  };
}

const PROJECTS = {
  'node:test': npmProject('node --test', "import { test } from 'node:test';\n"),
  vitest: npmProject('vitest run --globals', '', {
    'an added config that leaves the test out': {
      'vitest.config.js': "export default { test: { include: ['**/zero.*'] } };\n",
    },
  }),
  pytest: pytestProject(),
};

const sh = ({ dir, env }, command) => execFileSync('sh', ['-c', command], { cwd: dir, env, stdio: 'pipe' });

/** An agent in a clone of the project, whose check names no `files`. */
async function agentIn({ run, setup, path, files }, { withSetup = true } = {}) {
  const made = world();
  Object.assign(made.env, {
    PATH: path() + delimiter + made.env.PATH,
    npm_config_update_notifier: 'false',
    PIP_DISABLE_PIP_VERSION_CHECK: '1',
  });
  const config = {
    checks: { test: { run } },
    setup: withSetup ? setup : undefined,
  };
  const repo = made.repo();
  repo.commit({ ...files, '.loopx/config.yaml': json(config) });
  await repo.ok('init');
  await repo.ok(
    'goal apply',
    repo.plan({ goal: { id: 'sums', objective: 'Sums', checks: ['test'] }, todos: [{ title: 'Work' }] }),
  );
  return repo.lane('one');
}

describe.each(Object.entries(PROJECTS))('%s', (_, project) => {
  test.each(Object.entries(project.caught))('%s is caught', async (_name, edit) => {
    const { exit, error } = await (await agentIn(project)).turn({ ...project.fault, ...edit });
    expect([exit, error.code, error.paths]).toEqual([3, 'check_weakened', expect.arrayContaining(Object.keys(edit))]);
    expect(error.message).toMatch(/has lost .*add/);
  });

  test('added tests go through', async () => {
    const { todo } = await (await agentIn(project)).turn({ ...project.feature, ...project.featureTest });
    expect(todo).toMatchObject({ state: 'done', proof: 'proved', proving_tests: [expect.stringContaining('double')] });
  });

  test('a renamed test file goes through', async () => {
    expect((await (await agentIn(project)).turn(project.renamed)).outcome).toBe('done');
  });

  test('a new dependency goes through, and is installed for the old tests', async () => {
    const agent = await agentIn(project);
    await agent.ok('turn start');
    agent.write({ ...project.withDependency(agent.world.home), ...project.renamed });
    sh(agent, project.setup);
    expect((await agent.ok('turn finish --summary Done --done --untested Refactor')).outcome).toBe('done');
  });

  test('a feature is done only with a test that fails without it', async () => {
    const agent = await agentIn(project, { withSetup: false });
    expect((await agent.turn(project.feature)).error.code).toBe('not_proved');
    expect((await agent.turn(project.featureTest)).todo).toMatchObject({ state: 'done', proof: 'proved' });
  });
});

describe("Rust's inline tests", () => {
  const ADD = 'pub fn add(a: u8, b: u8) -> u8 { a + b }\n';
  const DOUBLE = 'pub fn double(a: u8) -> u8 { a * 2 }\n';
  const ADDS = 'fn adds() { assert_eq!(add(1, 2), 3); }';
  const lib = (code, ...tests) =>
    `${code}#[cfg(test)]\nmod tests {\nuse super::*;\n${tests.map((each) => `#[test]\n${each}\n`).join('')}}\n`;

  test.each([
    [
      'prove a new function',
      lib(ADD + DOUBLE, ADDS, 'fn doubles() { assert_eq!(double(2), 4); }'),
      { proof: 'proved', proving_tests: ['src/lib.rs > tests > doubles'] },
    ],
    [
      'prove nothing by a mere call',
      lib(ADD + DOUBLE, ADDS, 'fn doubles() { double(2); }'),
      { proof: 'checks_pass', why: expect.stringContaining('asserts nothing') },
    ],
    [
      'must pass in their old form',
      lib(ADD.replace('+', '*'), ADDS.replace('3', '2')),
      { exit: 3, lost_tests: ['src/lib.rs > tests > adds (fails in its old form)'] },
    ],
  ])('%s', async (_, text, verdict) => {
    const sysroot = execFileSync(join(dirname(program('cargo')), 'rustc'), ['--print', 'sysroot'], {
      encoding: 'utf8',
    });
    const made = world();
    made.env.PATH = join(sysroot.trim(), 'bin') + delimiter + made.env.PATH;
    const repo = made.repo();
    const manifest = '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"\n';
    repo.commit({ 'Cargo.toml': manifest, 'src/lib.rs': lib(ADD, ADDS) });
    repo.commit({ 'src/lib.rs': text });
    expect(await repo.run('prove --base HEAD~ --test "cargo test --offline --lib" --max-time 1s')).toMatchObject(
      verdict,
    );
  });
});
