// Installs the package as users do, outside the checkout. npm alone gets this machine's environment, to reach its registry.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import spawn from 'cross-spawn';
import { expect, test } from 'vitest';
import { world } from '../support/world.js';

const WINDOWS = process.platform === 'win32';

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
  const { hand_over } = JSON.parse(run('loopx', ['goal', 'report', '--json'], { cwd: repository, env }));
  expect([ok, hand_over.verified, hand_over.next.merges]).toEqual([true, true, true]);
  expect(run('git', ['log', '--format=%s', 'loopx/state'], { cwd: repository, env })).toMatch(/Answer g-\w+: code/);
}

function expectTypedLibrary(app) {
  app.write({
    'use.ts': `import { addTodo, open } from 'git-loopx';
      const state: string = (await addTodo(await open(), { title: 'x' })).todo.state;
      // @ts-expect-error a priority is a number
      await addTodo(await open(), { title: state, priority: 'high' });`,
  });
  const options = '--noEmit --strict --module nodenext --target es2022 --lib es2022 --skipLibCheck --types node';
  const tsc = [resolve('node_modules/typescript/bin/tsc'), '--typeRoots', resolve('node_modules/@types')];
  run(process.execPath, [...tsc, ...options.split(' '), 'use.ts'], { cwd: app.dir });
}

function expectLicences(installed) {
  const read = (file) => readFileSync(join(installed, file), 'utf8');
  expect(read('LICENSE')).toContain('the git-loopx contributors');
  expect(read('CHANGELOG.md')).toContain('Upgrading');
  expect(read('dist/THIRD-PARTY-NOTICES.txt')).toMatch(/^commander \d.*\n {2}Copyright/m);
  expect(read('dist/github-runner.cjs').split('\n/*!\n').at(-1)).toMatch(
    /^@octokit\/core \d.*the git-loopx contributors/ms,
  );
  expect(readdirSync(join(installed, 'dist')).filter((name) => !/\.(c?js|txt)$/.test(name))).toEqual(['types']);
}

// Building is the slow part, so the tarball is packed from what the install from a git URL built.
test('a git URL installs globally, its tarball installs with types, and both run the demo', {
  timeout: 600_000,
}, () => {
  const made = world();
  const { dir } = source(made);
  const prefix = join(made.root, 'prefix');
  mkdirSync(prefix);
  npm(made.root, 'install', '--global', '--install-links', '--prefix', prefix, `git+${pathToFileURL(dir)}`);
  expectDemo(made, WINDOWS ? prefix : join(prefix, 'bin'));

  cpSync(join(prefix, WINDOWS ? '' : 'lib', 'node_modules/git-loopx/dist'), join(dir, 'dist'), { recursive: true });
  npm(dir, 'pkg', 'delete', 'scripts.prepare');
  const app = made.at('app').write({ 'package.json': '{ "type": "module" }' });
  npm(app.dir, 'install', join(dir, npm(dir, 'pack', '--silent').trim()));
  expectDemo(made, join(app.dir, 'node_modules', '.bin'));
  expectTypedLibrary(app);
  expectLicences(join(app.dir, 'node_modules', 'git-loopx'));
});
