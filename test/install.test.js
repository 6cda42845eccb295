// Installs the package as users do, outside the checkout. npm alone gets this machine's environment, to reach its registry.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import spawn from 'cross-spawn';
import { expect, test } from 'vitest';
import { world } from './support/world.js';

function run(command, args, options) {
  const { status, stdout, stderr } = spawn.sync(command, args, { encoding: 'utf8', ...options });
  expect(status, `${stdout}${stderr}`).toBe(0);
  return stdout;
}

const own = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(package|lifecycle|config_local)|VITEST|NODE_ENV|GIT_DIR)/.test(name),
  ),
);
const npm = (cwd, ...args) => run('npm', [...args, '--prefer-offline', '--no-audit', '--no-fund'], { cwd, env: own });

/** A repository that holds this checkout as it is now. */
function source(made) {
  const repo = made.repo('source');
  const files = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    encoding: 'utf8',
  });
  for (const file of files.split('\0')) if (file && existsSync(file)) cpSync(file, join(repo.dir, file));
  repo.commit({});
  return repo;
}

function expectDemo(made, bin) {
  const env = { ...made.env, PATH: bin + delimiter + made.env.PATH, TMPDIR: made.root, TEMP: made.root };
  const { ok, repository } = JSON.parse(run('git', ['loopx', 'demo', '--json'], { cwd: made.root, env }));
  expect([ok, JSON.parse(run('loopx', ['status', '--json'], { cwd: repository, env })).goals[0].outcome]).toEqual([
    true,
    'achieved',
  ]);
  expect(run('git', ['log', '--format=%s', 'loopx/state'], { cwd: repository, env })).toContain('Answer g: code');
}

test('the packed tarball installs, runs the demo, and has a typed library', { timeout: 300_000 }, () => {
  const made = world();
  const { dir } = source(made);
  cpSync('dist', join(dir, 'dist'), { recursive: true });
  npm(dir, 'pkg', 'delete', 'scripts.prepare');
  const tarball = join(dir, npm(dir, 'pack', '--silent').trim());
  const app = made.at('app').write({
    'package.json': '{ "type": "module" }',
    'use.ts': `import { addTodo, open } from 'git-loopx';
      const state: string = (await addTodo(await open(), { title: 'x' })).todo.state;
      // @ts-expect-error a priority is a number
      await addTodo(await open(), { title: state, priority: 'high' });`,
  });
  npm(app.dir, 'install', tarball);
  expectDemo(made, join(app.dir, 'node_modules', '.bin'));
  const types = ['--typeRoots', resolve('node_modules/@types'), '--types', 'node', '--skipLibCheck'];
  run(
    process.execPath,
    [
      resolve('node_modules/typescript/bin/tsc'),
      '--noEmit',
      '--strict',
      '--module',
      'nodenext',
      '--target',
      'es2022',
      ...types,
      'use.ts',
    ],
    { cwd: app.dir },
  );
});

test('a git URL installs globally, and runs the demo', { timeout: 400_000 }, () => {
  const made = world();
  const prefix = join(made.root, 'prefix');
  mkdirSync(prefix);
  npm(
    made.root,
    'install',
    '--global',
    '--install-links',
    '--prefix',
    prefix,
    `git+${pathToFileURL(source(made).dir)}`,
  );
  expectDemo(made, process.platform === 'win32' ? prefix : join(prefix, 'bin'));
});
