// Faults that users of neighbouring tools have reported.
import { readdirSync, readFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { soakTest } from '../support/soak.js';
import { world as emptyWorld } from '../support/world.js';
import { failure, small, tip, titles } from './support.js';

test('a stale clone does not overwrite a finished Todo', async () => {
  const { world, repo } = await small({ remote: true });
  const stale = world.clone();
  await stale.ok('status');
  await repo.ok('todo done a --summary Finished');
  await stale.ok('todo note a "A late thought"');
  expect((await repo.ok('todo show a')).todo).toMatchObject({ state: 'done', notes: [{ text: 'A late thought' }] });
});

test('init on a second machine adopts the state, however it was cloned', async () => {
  const { world } = await small({ remote: true });
  const revision = tip(world.remote);
  for (const flags of [[], ['--depth=1'], ['--single-branch'], ['--depth=1', '--no-single-branch'], ['--bare']]) {
    const clone = world.clone(flags);
    expect(await clone.ok('init')).toMatchObject({ result: 'adopted', revision });
    expect(await titles(clone)).toEqual(['First']);
  }
  expect(tip(world.remote)).toBe(revision);
});

test.each(['local', 'remote'])('work trees of a bare repository share one %s state', async (authority) => {
  const { world } = await small({ remote: true });
  const bare = world.clone('--bare');
  if (authority === 'local') bare.git('remote remove origin');
  bare.git('worktree add -q ../one main');
  bare.git('worktree add -q --detach ../two main');
  const lanes = [await world.at('one').lane('one'), await world.at('two').lane('two')];
  const claims = await Promise.all(lanes.map((lane) => lane.run('todo claim a')));
  expect(claims.map(({ exit }) => exit).sort()).toEqual([0, 3]);
  const { claim } = claims.find(({ ok }) => ok).todo;
  for (const place of [bare, ...lanes]) expect((await place.ok('todo show a')).todo.claim).toEqual(claim);
});

test.each([false, true])('a conflicted rebase stays as it was, byte for byte (remote: %s)', async (remote) => {
  const { world, repo } = await small({ remote });
  repo.commit({ 'clash.txt': 'base\n', 'edited.txt': 'base\n' });
  repo.git('branch topic');
  repo.commit({ 'clash.txt': 'main\n' });
  repo.write({ 'edited.txt': 'stashed\n' }).git('stash -q');
  repo.git('switch -q topic');
  repo.commit({ 'clash.txt': 'topic\n' });
  if (remote) repo.git('fetch -q');
  expect(() => repo.git('rebase main')).toThrow(/clash|could not apply/);
  repo.write({ 'staged.txt': 'staged\n', 'edited.txt': 'unstaged\n', 'untracked.txt': 'new\n' }).git('add staged.txt');
  const usersFiles = () =>
    readdirSync(repo.dir, { recursive: true })
      .filter((path) => !/loopx|^\.git.(objects|reftable)/.test(path) && statSync(join(repo.dir, path)).isFile())
      .map((path) => [path, readFileSync(join(repo.dir, path), 'latin1')]);
  const before = usersFiles();
  if (remote) await world.clone().ok('todo add Theirs');
  await repo.ok('todo add Ours');
  expect(await (await repo.lane('worker')).turn()).toMatchObject({ outcome: 'done' });
  await repo.ok('status');
  expect(usersFiles()).toEqual(before);
});

test('a branch with no upstream and a remote that is away lose nothing', async () => {
  const { world, repo } = await small({ remote: true });
  repo.git('switch -q -c no-upstream');
  await repo.ok('todo add Second');
  renameSync(world.remote.dir, `${world.remote.dir}.away`);
  for (const line of ['todo add Third', 'status', 'init'])
    expect(await repo.run(line)).toMatchObject(failure(4, 'remote_unreachable', /origin.*not appear to be a git repo/));
  expect(await repo.ok('todo list --offline')).toMatchObject({ offline: true, todos: { length: 2 } });
  renameSync(`${world.remote.dir}.away`, world.remote.dir);
  expect(await titles(repo)).toEqual(['First', 'Second']);
});

test('a remote with no state branch is named as the cause', async () => {
  const world = emptyWorld();
  world.repo('remote.git', '--bare');
  expect(await world.clone().run('todo add First')).toMatchObject(failure(2, 'not_initialized', /remote origin/));
});

soakTest('eight clones that add at once get distinct ids, and a chosen id has one winner', async () => {
  const { world, repo } = await small({ remote: true });
  const clones = Array.from({ length: 8 }, () => world.clone());
  const added = await Promise.all(clones.map((clone) => clone.ok('todo add Same')));
  const chosen = await Promise.all(clones.map((clone, n) => clone.run(`todo add Clone-${n} --id chosen`)));
  const [winner, ...losers] = chosen.sort((a, b) => a.exit - b.exit);
  for (const { error } of losers) expect(error.message).toContain('chosen');
  const { todos } = await repo.ok('todo list');
  expect(todos.map(({ id }) => id).sort()).toEqual(['a', 'chosen', ...added.map(({ todo }) => todo.id)].sort());
  expect(todos.find(({ id }) => id === 'chosen').title).toBe(winner.todo.title);
});
