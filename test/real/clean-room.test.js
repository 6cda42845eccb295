// Checks see the agent's commit and nothing else, with the real pnpm, and the real Python, pip and pytest.
import { execFileSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { calls, fresh, homeFile, INTO, landed, planFile, run, scripted } from '../run/support.js';
import { program } from './installed.js';

const shellIn = (repo) => (script) =>
  execFileSync('sh', ['-ec', script], { cwd: repo.dir, env: repo.env, encoding: 'utf8', stdio: 'pipe' });

const workCalls = (world) => calls(world).filter((work) => work !== 'audit');

const testOf = (name, value) =>
  `require('node:test')('${name}', () => require('node:assert').equal(require('lib').${name}, ${value}));\n`;

const WORKSPACE = {
  '.gitignore': 'node_modules/\ndist/\n',
  'package.json': '{ "private": true }',
  'pnpm-workspace.yaml': 'packages: ["packages/*"]\n',
  'packages/lib/package.json': JSON.stringify({
    name: 'lib',
    main: 'dist/index.js',
    scripts: { build: 'mkdir -p dist && cp src/* dist' },
  }),
  'packages/lib/src/index.js': "exports.one = require('./one.js');\n",
  'packages/lib/src/one.js': 'module.exports = 1;\n',
  'packages/app/package.json': JSON.stringify({
    name: 'app',
    dependencies: { lib: 'workspace:*' },
    scripts: { test: 'node --test' },
  }),
  'packages/app/one.test.js': testOf('one', 1),
};

const INSTALL = 'pnpm install --offline --frozen-lockfile';

test.each([
  ['a build', { setup: INSTALL, build: 'pnpm -r build' }],
  ['a setup that builds', { setup: `${INSTALL} && pnpm -r build` }],
])("a pnpm workspace with %s is checked on each commit's own output", async (_, flags) => {
  const { world, repo: plain, code } = fresh({ files: WORKSPACE });
  const repo = plain.with({ PATH: [dirname(program('pnpm')), plain.env.PATH].join(delimiter) });
  shellIn(repo)('pnpm install --offline; git add -A; git commit -qm Lock; git push -q');
  world.home.write({ 'two.test.js': testOf('two', 2) });
  const command = scripted(world, {
    a: [
      // The agent's own tree still has the old file in dist, so its tests pass there.
      'mv packages/lib/src/one.js packages/lib/src/first.js; pnpm -r build && pnpm -r test',
      `echo "exports.one = require('./first.js'); exports.two = 2;" > packages/lib/src/index.js; cp ~/two.test.js packages/app`,
    ],
  });
  await run(repo, { plan: planFile(repo, ['a']), command, test: 'pnpm -r test', ...flags });
  expect([workCalls(world), landed(code)]).toEqual([['a', 'a'], ['a']]);
  expect(homeFile(world, 'packet-a-2')).toContain('one.js');
  shellIn(repo)(`git clone -qb ${INTO} '${code.dir}' ~/new; cd ~/new; ${INSTALL}; pnpm -r build; pnpm -r test`);
});

const PACKAGE = {
  '.gitignore': '.venv/\n*.egg-info/\n__pycache__/\n',
  'pyproject.toml': '[project]\nname = "calc"\nversion = "1"\n[project.scripts]\ncalc = "calc:one"\n',
  'src/calc/__init__.py': 'def one():\n    return 1\n',
  'tests/test_one.py': 'from calc import one\n\ndef test_one():\n    assert one() == 1\n',
};

const PIP_INSTALL = 'pip install -q --no-index --no-build-isolation -e .';

/** It leaves a syntax error, and mends it once it is told of it. */
const PYTHON_AGENT = String.raw`[ -n "$LOOPX_TODO_ID" ] || exit 0
grep -q SyntaxError "$LOOPX_PACKET_FILE" || { echo 'def two(:' >> src/calc/__init__.py; exit 0; }
printf 'def one():\n    return 1\n\ndef two():\n    return 2\n' > src/calc/__init__.py
printf 'from calc import two\n\ndef test_two():\n    assert two() == 2\n' > tests/test_two.py
python -m pytest`;

const stampsUnder = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((path) => !path.includes('__pycache__') && statSync(join(folder, path)).isFile())
    .map((path) => [path, statSync(join(folder, path)).mtimeMs]);

test.each([
  ['in the checkout, and no setup', '.venv', undefined, 'off'],
  ['outside it, and a setup that installs', '../venv', PIP_INSTALL, 'off'],
  ['in the checkout, and that setup in the sandbox', '.venv', PIP_INSTALL, 'on'],
])(
  "with an active venv %s, the agent's code is tested and the venv stays as it is",
  async (_, place, setup, sandbox) => {
    const { repo: plain, code } = fresh({ files: PACKAGE });
    const venv = join(plain.dir, place);
    // It takes pytest and setuptools from the Python that it is made with, and so needs no registry.
    shellIn(plain)(`'${program('python')}' -m venv --system-site-packages '${venv}'`);
    const repo = plain.with({ VIRTUAL_ENV: venv, PATH: [join(venv, 'bin'), plain.env.PATH].join(delimiter) });
    shellIn(repo)(PIP_INSTALL);
    const before = stampsUnder(venv);
    const input = { plan: planFile(repo, ['a']), command: ['sh', '-c', PYTHON_AGENT], test: 'python -m pytest', setup };
    const { events } = await run(repo.with({ LOOPX_SANDBOX: sandbox }), input);
    const turns = events.filter(({ kind, turn }) => kind === 'ended' && turn.todo);
    expect([turns.map(({ failure }) => failure?.code), landed(code)]).toEqual([
      ['validation_failed', undefined],
      ['a'],
    ]);
    expect(stampsUnder(venv)).toEqual(before);
  },
);
