import { chmodSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CONFIG, project, world } from '../support/world.js';

const faults = async (clone) => {
  const { exit, checks } = await clone.run('doctor');
  const found = checks.filter(({ status }) => status !== 'ok');
  expect(exit).toBe(found.some(({ status }) => status === 'fail') ? 3 : 0);
  return found.map(({ status, name, next }) => `${status} ${name}: ${next[0]}`);
};

test('a sound clone passes every check, and no branch moves', async () => {
  const { world, repo } = await project({ remote: true });
  const refs = () => [world.remote.git('for-each-ref'), repo.git('for-each-ref refs/heads refs/remotes')];
  const before = refs();
  const { checks } = await repo.ok('doctor');
  expect(checks.map(({ name, status }) => `${status} ${name}`)).toEqual(
    ['git', 'repository', 'config', 'sandbox', 'identity', 'branch', 'push', 'state'].map((name) => `ok ${name}`),
  );
  expect(refs()).toEqual(before);
});

test('each fault of the set-up is named, with its cure', async () => {
  const { world, repo } = await project({ remote: true });
  expect(await faults(repo.with({ PATH: world.root }))).toEqual(['fail git: git --version']);
  expect(await faults(world.home)).toEqual(['fail repository: git init']);
  expect(await faults(repo.with({ HOME: repo.dir }))).toEqual(['fail identity: git config user.name "YOUR NAME"']);

  repo.write({ '.loopx/config.yaml': 'checks:\n  test: { rnu: x }\n' });
  expect((await repo.run('doctor')).error.message).toMatch(/^config: \.loopx\/config\.yaml:2:/);
  repo.write({ '.loopx/config.yaml': 'checks:\n  test: { run: other }\n' });
  expect(await faults(repo)).toEqual(['warn checks: git log -p -- .loopx/config.yaml']);
  repo.write({ '.loopx/config.yaml': `${CONFIG}  more: { run: other, files: [nothing/**] }\n` });
  expect(await faults(repo)).toEqual(['warn config: git ls-files']);
  repo.write({ '.loopx/config.yaml': CONFIG }).git('rm -q --cached .loopx/config.yaml');
  expect(await faults(repo)).toEqual(['warn config: git add .loopx/config.yaml']);
  repo.git('reset -q');

  repo.git('config remote.origin.pushurl', [join(world.root, 'nowhere')]);
  expect(await faults(repo)).toEqual([`fail push: loopx init --remote ${world.remote.dir}`]);
  repo.git('config --unset remote.origin.pushurl');
  repo.git('config remote.origin.receivepack false');
  expect(await faults(repo)).toEqual(['fail push: git remote -v']);
  repo.git('config remote.origin.url', [join(world.root, 'nowhere')]);
  expect(await faults(repo)).toEqual(['fail branch: git remote -v']);

  rmSync(join(repo.dir, '.git/loopx'), { recursive: true });
  repo.write({ '.git/loopx': 'in the way' });
  expect((await faults(repo))[0]).toMatch(/^fail repository/);
});

test('state that does not exist yet, or that only this clone has', async () => {
  const made = world();
  made.home.git('init -q --bare remote.git');
  const repo = made.clone();
  repo.push({ 'README.md': 'A project\n' });
  expect(await faults(repo)).toEqual(['fail branch: loopx init']);
  await repo.ok('init --local');
  expect(await faults(repo)).toEqual(['warn branch: loopx init --remote origin']);
  await repo.ok('init --remote origin');
  expect(await faults(repo)).toEqual([]);
});

test.skipIf(process.platform === 'win32')('a git that is too old is named', async () => {
  const { home, root } = world();
  home.write({ 'bin/git': '#!/bin/sh\necho git version 2.9.5\n' });
  chmodSync(join(root, 'bin/git'), 0o755);
  const { error } = await home.with({ PATH: join(root, 'bin') }).run('doctor');
  expect(error.message).toBe('git: git version 2.9.5 is too old. Install git 2.36 or later.');
});
