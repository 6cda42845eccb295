import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openPrivateClone } from '../../src/engine/clone/private-clone.ts';
import { addTodo } from '../../src/index.ts';
import { small, tip } from '../store/support.js';
import { calls, fresh, landed, planFile, run, scripted } from './support.js';

const opened = async (repo) => (await openPrivateClone(await repo.session())).session;

test('a second run leaves a live one what it has seen, and a rewrite stops both until a person accepts it', async () => {
  const { world, repo } = await small({ remote: true });
  const live = await opened(repo);
  const { revision } = await addTodo(live, { title: 'Second' });
  await opened(repo);
  expect(await live.store.head({ offline: true })).toBe(revision);

  await addTodo(live, { title: 'Third' });
  world.remote.git('update-ref refs/heads/loopx/state', [revision]);
  await expect(opened(repo)).rejects.toMatchObject({ code: 'history_rewritten' });
  await expect(live.store.head()).rejects.toMatchObject({ code: 'history_rewritten' });
  await repo.ok('doctor --accept-rewrite --as-person');
  expect(await (await opened(repo)).store.head()).toBe(revision);
});

test('the private clone, which agents can read, has no stash and no discarded commit of the user', async () => {
  const { repo } = await small({ remote: true });
  const kept = repo.git('rev-parse HEAD');
  const [stash, discarded] = ['Stash', 'Discarded'].map((name) =>
    repo.git(`commit-tree -m ${name} -p HEAD HEAD^{tree}`),
  );
  repo.git('update-ref refs/stash', [stash]);
  const { git } = (await opened(repo)).repo;
  expect(await Promise.all([kept, stash, discarded].map((commit) => git.has(commit)))).toEqual([true, false, false]);
});

test('of several push URLs, the private clone uses the one that it fetches from', async () => {
  const { world, repo } = await small({ remote: true });
  const mirror = world.repo('mirror.git', '--bare');
  for (const { dir } of [world.remote, mirror]) repo.git('remote set-url --add --push origin', [dir]);
  const { revision } = await addTodo(await opened(repo), { title: 'Second' });
  expect([tip(world.remote), mirror.git('for-each-ref')]).toEqual([revision, '']);
});

test('where git knows no author, a run is refused before its first turn, and in CI it commits as loopx', async () => {
  const { world, repo, code } = fresh({ config: {} });
  writeFileSync(join(world.root, '.gitconfig'), '[user]\nuseConfigOnly = true\n');
  const input = { plan: planFile(repo, ['a']), command: scripted(world) };
  await expect(run(repo, input)).rejects.toMatchObject({ code: 'no_git_identity' });
  expect(calls(world)).toEqual([]);
  await run(repo.with({ CI: 'true' }), input);
  expect([calls(world), landed(code)]).toEqual([['a'], ['a']]);
  expect(code.git('log -1 --format=%ae loopx/goal/ship')).toBe('loopx@ci.invalid');
});

test.each([
  ['after it has landed the turn under way', true],
  ['and waits for no remote, where the state was in it', false],
])("a run whose user's clone is moved says so, %s", async (_, remote) => {
  const { world, repo, code } = fresh({ remote, config: {} });
  const command = scripted(world, { a: `touch a.txt; mv '${repo.dir}' '${repo.dir}-moved'` });
  const ended = run(repo, { plan: planFile(repo, ['a', 'b']), command });

  await expect(ended).rejects.toMatchObject({ code: 'not_a_repository', message: `The clone at ${repo.dir} is gone.` });
  expect([calls(world), existsSync(repo.dir)]).toEqual([['a'], false]);
  if (remote) expect(landed(code)).toEqual(['a']);
});
