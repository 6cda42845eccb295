import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { AddedDependencies } from '../../src/engine/job/added-dependencies.ts';
import { fromTop } from '../../src/engine/start/subfolder.ts';
import { usualCommands } from '../../src/engine/start/usual-commands.ts';
import { inTree } from '../../src/exec/away.ts';
import { changesBetween } from '../../src/git/diff.ts';
import { replaceFile } from '../../src/system/files.ts';
import { borrowDependencies } from '../../src/workspace/installs/borrow.ts';
import { project } from './support.js';

test("what points into the user's checkout is dropped, or in a search path leads to the tree", () => {
  const away = { checkout: '/home/me/app', top: '/cache/job' };
  const same = {
    HOME: '/home/me',
    OTHER: '/home/me/app-2/x',
    KEY_FILE: '/home/me/app/key',
    GIT_CONFIG_VALUE_0: '/home/me/app/.git',
  };
  const env = {
    ...same,
    PATH: '/home/me/app/node_modules/.bin:/usr/bin',
    PYTHONPATH: '/home/me/app/src',
    INIT_CWD: '/home/me/app',
    NODE_OPTIONS: '--require /home/me/app/hook.js',
  };
  expect(inTree(env, away, ['KEY_FILE'])).toEqual({
    ...same,
    PATH: '/cache/job/node_modules/.bin:/usr/bin',
    PYTHONPATH: '/cache/job/src',
  });
  expect(inTree(env, { ...away, checkout: '/home/me' })).toEqual(env);
});

const SITE = '.venv/lib/python3.12/site-packages';

test("a tree's Python environment sees the user's packages, and its own code", async () => {
  const { repo, tip, treeAt } = await project({
    files: { '.gitignore': '.venv/\n' },
    env: ({ dir, env }) => ({ VIRTUAL_ENV: `${dir}/.venv`, PATH: `${dir}/.venv/bin:${env.PATH}` }),
  });
  repo.write({
    '.venv/pyvenv.cfg': 'home = /usr/bin\n',
    '.venv/bin/python': '#!/bin/sh\necho "$0"\n',
    '.venv/bin/pytest': `#!${repo.dir}/.venv/bin/python\n`,
    [`${SITE}/__editable__.own.pth`]: `${repo.dir}/src\n`,
  });
  for (const name of ['python', 'pytest']) chmodSync(join(repo.dir, '.venv/bin', name), 0o755);

  const active = await treeAt();
  const { top } = active.tree;
  expect(active.sh(`pytest; cat "$VIRTUAL_ENV"/../job${SITE}/*.pth`).split('\n')).toEqual([
    `${top}.venv/bin/python`,
    `${repo.dir}/${SITE}`,
    `${top}/src`,
  ]);
  expect(active.tree.launcher.environment({ role: 'notifier' }).PATH).not.toContain(top);
  for (const [config, options] of [[{ copy: ['.venv'] }], [{}, { borrowsDependencies: true }]]) {
    const { sh } = await treeAt(tip, config, options);
    expect(sh(`.venv/bin/pytest; cat ${SITE}/__editable__.own.pth`)).toBe(`${top}/.venv/bin/python\n${top}/src`);
  }
});

test("no link in a job's tree leads a copy out of it, or brings other files in", async () => {
  const { repo, world, tip, treeAt, clone } = await project({
    files: { '.gitignore': 'vendor\nlocal.yml\n' },
    ignored: { 'config/local.yml': 'mine' },
  });
  const decoy = join(world.home.write({ 'decoy/key': 'decoy' }).dir, 'decoy');
  const { tree: lender, turn } = await treeAt();
  const { tree: files } = await turn(`ln -s '${decoy}' config`);
  symlinkSync(decoy, join(lender.top, 'vendor'));
  const commit = await clone.repo.git.text(['commit-tree', '-p', tip, '-m', 'Link', files]);
  const { tree } = await treeAt(commit, { copy: ['config/local.yml'] }, { name: 'check', borrowsDependencies: true });
  await borrowDependencies(lender.repo.git, tree.top);
  expect([existsSync(join(decoy, 'local.yml')), existsSync(join(tree.top, 'vendor'))]).toEqual([false, false]);
  expect(readFileSync(join(repo.dir, 'config/local.yml'), 'utf8')).toBe('mine');
});

test('the commands on offer are those of the folder in which the run starts', async () => {
  const { clone, tip } = await project({
    files: {
      'pnpm-lock.yaml': '',
      'apps/web/package.json': '{}',
      'docs/index.md': '',
      'api/pyproject.toml':
        '[project]\r\nname = "api"\r\n[project.optional-dependencies]\r\ndocs = []\r\ntest = []\r\n',
      'api/requirements-dev.txt': '',
    },
  });
  const offered = async (folder) => {
    const { setup, test } = await usualCommands(clone.repo.git, tip, folder);
    return [setup, test].map((command) => fromTop(folder, command));
  };
  expect(await offered('apps/web')).toEqual([
    'cd apps/web && pnpm install --frozen-lockfile',
    'cd apps/web && pnpm test',
  ]);
  expect(await offered('docs')).toEqual(['pnpm install --frozen-lockfile', 'pnpm test']);
  expect(await offered('api')).toEqual([
    'cd api && python3 -m venv .venv && .venv/bin/python -m pip install -e ".[test]" -r requirements-dev.txt pytest',
    'cd api && .venv/bin/python -m pytest',
  ]);
});

const VENV = { 'venv/pyvenv.cfg': 'home = /usr/bin\n', 'venv/lib/python3.12/site-packages/a.py': '' };
const INTO_VENV = 'mkdir -p venv/lib/python3.12/site-packages/b-1.dist-info; touch venv/pyvenv.cfg';

test('a clean tree installs what an agent has added, with the package manager that its files name', async () => {
  const { repo, world, clone, tip, treeAt } = await project({
    files: { '.gitignore': 'node_modules/\nvenv/\nvendor/\n', 'pnpm-lock.yaml': '', 'web/package-lock.json': '' },
    ignored: { 'node_modules/a/x': '', 'web/node_modules/a/x': '', ...VENV },
  });
  async function installsAfter(script) {
    const { tree, turn } = await treeAt(tip, {}, { name: `job-${world.count++}`, borrowsDependencies: true });
    const changes = await changesBetween(clone.repo.git, tip, (await turn(script)).tree);
    await new AddedDependencies(`${tree.top}.notes`).note(tree, changes, repo.dir);
    return new AddedDependencies(`${tree.top}.notes`).all.map(({ folder, run, replaces }) => [
      folder,
      run,
      ...replaces,
    ]);
  }
  expect(await installsAfter('echo {} > package.json; touch requirements.txt; mkdir node_modules/.vite')).toEqual([]);
  expect(
    await installsAfter(`mkdir -p api/node_modules/b api/vendor/b web/node_modules/@b/c lib
      touch api/node_modules/b/x api/vendor/b/x api/package.json api/go.mod web/package.json requirements.txt; ${INTO_VENV}
      (cd lib; touch requirements-dev.txt; ${INTO_VENV})`),
  ).toEqual([
    ['api', 'go mod vendor', 'api/vendor/'],
    ['.', 'pnpm install --no-frozen-lockfile', 'api/node_modules/', 'node_modules/'],
    ['lib', 'python3 -m venv ./venv && ./venv/bin/python -m pip install -r requirements-dev.txt'],
    ['.', './venv/bin/python -m pip install -r requirements.txt'],
    ['web', 'npm install --no-audit --no-fund', 'web/node_modules/'],
  ]);
});

test("a link in place of a borrowed folder does not lead its removal to the user's own", async () => {
  const { repo, tip, treeAt, clone } = await project({
    files: { '.gitignore': 'node_modules\n', 'web/index.js': '' },
    ignored: { 'web/node_modules/a/x': 'mine' },
  });
  const job = await treeAt();
  const { tree: files } = await job.turn(`rm -r web; ln -s '${repo.dir}/web' web`);
  const { tree } = await treeAt(tip, {}, { name: 'check', borrowsDependencies: true });
  await tree.checkOut(await clone.repo.git.text(['commit-tree', '-p', tip, '-m', 'Link', files]));
  await tree.prepare({ reinstalls: [{ path: '.gitignore', oldOid: '', run: 'true', folder: '.', replaces: [] }] });
  expect(readFileSync(join(repo.dir, 'web/node_modules/a/x'), 'utf8')).toBe('mine');
});

test("a used tree has the user's copy files as they are now, with what setup makes of them", async () => {
  const { repo, world, tip, treeAt } = await project({
    files: { '.gitignore': '.env*\ndata/\n*.db\n' },
    ignored: { '.env': 'A=1\n', 'data/seed': '', 'dev.db': 'rows\n' },
  });
  const config = { copy: ['.env', '.env.test', 'data', 'dev.db'], setup: 'echo >> ~/setups; echo migrated >> dev.db' };
  const after = async (script) => {
    (await treeAt(tip, config)).sh(script);
    const seen = (await treeAt(tip, config)).sh('echo $(cat .env* dev.db) data/*');
    return [seen, readFileSync(join(world.root, 'setups'), 'utf8').length];
  };
  expect(await after('echo SKIP=1 >> .env; touch data/output')).toEqual(['A=1 rows migrated data/seed', 1]);
  expect(await after('echo junk >> dev.db')).toEqual(['A=1 rows migrated data/seed', 2]);
  repo.write({ '.env': 'A=22\n', '.env.test': 'B=3\n' });
  expect((await after('true'))[0]).toMatch(/^A=22 B=3 rows /);
});

const PYTHON = '/usr/bin/python3';

test("an editable install in a Python that is no venv leads to the tree's code", async ({ skip }) => {
  skip(!existsSync(PYTHON), `there is no ${PYTHON}`);
  const { treeAt } = await project({
    files: { 'pyproject.toml': '', 'src/own/__init__.py': 'at = 1\n', 'tools/flat/__init__.py': 'at = 1\n' },
    env(repo) {
      const site = execFileSync(PYTHON, ['-m', 'site', '--user-site'], { env: repo.env, encoding: 'utf8' }).trim();
      replaceFile(join(site, '__editable__.own.pth'), `${repo.dir}/src\n`);
      replaceFile(join(site, '__editable___flat_finder.py'), `MAPPING = {'flat': '${repo.dir}/tools/flat'}\n`);
      return { PATH: '/usr/bin:/bin' };
    },
  });
  const { sh } = await treeAt();
  sh('echo at = 2 | tee src/own/__init__.py tools/flat/__init__.py');
  expect(sh('python3 -c "import own, flat; print(own.at, flat.at)"')).toBe('2 2');
});
