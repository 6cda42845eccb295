// Repositories as users have them. Each must take a whole turn, lose a race gracefully, and pass `verify`.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PLAN, small, tip, titles } from '../store/support.js';
import { world as emptyWorld } from '../support/world.js';

const HOOKS = ['pre-commit', 'commit-msg', 'pre-push', 'reference-transaction', 'post-index-change', 'pre-auto-gc'];

const configured =
  (...settings) =>
  (world) =>
    world.clone(settings.flatMap((setting) => ['-c', setting]));

function partial(filter) {
  return (world) => {
    world.remote.git('config uploadpack.allowFilter true');
    return world.clone(`--filter=${filter}`);
  };
}

const KINDS = {
  'a linked work tree': (world) => {
    world.clone().git('worktree add -q ../linked');
    return world.at('linked');
  },
  'a bare clone': (world) => world.clone('--bare'),
  'a mirror': (world) => world.clone('--mirror'),
  'a shallow clone': (world) => world.clone('--depth=1'),
  'a shallow clone of every branch': (world) => world.clone('--depth=1 --no-single-branch'),
  'a single-branch clone': (world) => world.clone('--single-branch'),
  'a clone without blobs': partial('blob:none'),
  'a clone without trees': partial('tree:0'),
  'a sparse clone': (world) => world.clone('--sparse'),
  'a clone that borrows its objects': (world) => world.clone('--reference remote.git'),
  'a submodule': (world) => {
    world.repo('outer').git('-c protocol.file.allow=always submodule add -q', [world.remote.dir, 'inner']);
    return world.at('outer/inner');
  },
  'a path with spaces and accents': (world) => {
    world.home.git('clone -q remote.git', ["my 'café' project"]);
    return world.at("my 'café' project");
  },
  autocrlf: configured('core.autocrlf=true', 'core.safecrlf=true'),
  'signing turned on': configured('commit.gpgSign=true', 'push.gpgSign=true', 'gpg.program=no-such-program'),
  'strong opinions in its config': configured(
    'color.ui=always',
    'fetch.prune=true',
    'fetch.pruneTags=true',
    'push.followTags=true',
    'transfer.fsckObjects=true',
    'core.logAllRefUpdates=always',
    'core.splitIndex=true',
    'protocol.version=0',
  ),
  'failing hooks': (world) => {
    const repo = world.clone();
    const script = `#!/bin/sh\ntouch "${join(world.root, 'hook-ran')}"\nexit 1\n`;
    for (const hook of HOOKS) writeFileSync(join(repo.dir, '.git', 'hooks', hook), script, { mode: 0o755 });
    return repo;
  },
  // Older versions of git ignore these.
  'hooks in its config': (world) => {
    const repo = world.clone();
    repo.git('config hook.mine.command', [`touch "${join(world.root, 'hook-ran')}"; false`]);
    for (const hook of HOOKS) repo.git('config --add hook.mine.event', hook);
    return repo;
  },
};

test.each(Object.keys(KINDS))('%s', async (kind) => {
  const { world, repo: other } = await small({ remote: true, files: { 'src/a.txt': 'A\n' } });
  const repo = KINDS[kind](world);
  expect(await titles(repo)).toEqual(['First']);
  await other.ok('todo add Second');
  const lane = await repo.lane('worker');
  const files = /bare|mirror/.test(kind) ? {} : { 'src/new.txt': 'One\nTwo\r\n' };
  expect(await lane.turn(files)).toMatchObject({ outcome: 'done', revision: tip(world.remote) });
  expect(await repo.ok('todo list --all')).toEqual(await other.ok('todo list --all'));
  await repo.ok('verify');
  expect(existsSync(join(world.root, 'hook-ran'))).toBe(false);
});

test.each([
  ['no commits yet', 'sha1'],
  ['SHA-256 and no commits yet', 'sha256'],
])('a repository with %s, alone and then shared', async (_, format) => {
  const world = emptyWorld();
  const repo = world.repo('repo', `--object-format=${format}`);
  await repo.ok('init');
  await repo.ok('goal apply', repo.plan(PLAN));
  expect(await (await repo.lane('worker')).turn({ 'a.txt': 'A\n' })).toMatchObject({ outcome: 'done' });
  world.repo('remote.git', `--bare --object-format=${format}`);
  repo.git('remote add origin ../remote.git');
  repo.push({ 'README.md': 'A project\n' });
  await repo.ok('init --remote origin');
  await world.clone().ok('todo add Second');
  expect((await repo.ok('todo add Third')).revision).toHaveLength(format === 'sha1' ? 40 : 64);
  await repo.ok('verify');
});

test('a work tree that holds a submodule, and a repository with no commits', async () => {
  const { world, repo } = await small({ remote: true });
  repo.git('-c protocol.file.allow=always submodule add -q', [world.remote.dir, 'library']);
  repo.commit({});
  repo.git('config submodule.recurse true');
  repo.git('config push.recurseSubmodules check');
  repo.git('init -q scratch');
  const lane = await repo.lane('worker');
  expect(await lane.turn({ 'a.txt': 'A\n' }, [])).toMatchObject({ outcome: 'progress' });
  expect(await lane.turn({}, [])).toMatchObject({ outcome: 'no_progress' });
});

test('git speaking German', async ({ skip }) => {
  const world = emptyWorld();
  Object.assign(world.env, { LC_ALL: 'C.UTF-8', LANGUAGE: 'de' });
  world.repo('remote.git', '--bare');
  const [repo, other] = [world.clone(), world.clone()];
  skip(!repo.git('status').includes('Auf Branch'), 'this git has no German messages');
  expect((await world.home.run('status')).error.message).toContain('is not in a git repository');
  expect((await repo.run('status')).error.code).toBe('not_initialized');
  repo.push({ 'README.md': 'A project\n' });
  await repo.ok('init');
  await other.ok('goal apply', other.plan(PLAN));
  await repo.ok('todo add Second');
  await other.ok('todo add Third');
  expect(await titles(repo)).toEqual(['First', 'Second', 'Third']);
});

test("a command started by one of git's hooks, which sets GIT_DIR and GIT_INDEX_FILE", async () => {
  const { repo } = await small({ remote: true });
  const lane = await repo.with({ GIT_DIR: '.git', GIT_INDEX_FILE: '.git/index' }).lane('worker');
  expect(await lane.turn({ 'a.txt': 'A\n' })).toMatchObject({ outcome: 'done' });
  expect(repo.git('status --short')).toBe('?? a.txt');
});
