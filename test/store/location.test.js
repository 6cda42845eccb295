import { expect, test } from 'vitest';
import { addressOf, pushesWhereItFetches } from '../../src/git/address.ts';
import { world as emptyWorld } from '../support/world.js';
import { failure, PLAN, small, tip, titles } from './support.js';

const unclear = (cause, ...remotes) => {
  const refusal = failure(3, 'state_location_unclear', cause);
  refusal.error.next = remotes.map((remote) => `loopx init --remote ${remote}`);
  return refusal;
};
const hasState = (remote) => remote.git('for-each-ref refs/heads/loopx') !== '';

function forkOf(world, ...flags) {
  world.home.git('clone -q --bare remote.git fork.git', ...flags);
  return world.at('fork.git');
}

/** Public code whose default branch names a private state repository, and whose branch `old` is from before that. */
async function withPrivateState() {
  const world = emptyWorld();
  const state = world.repo('state.git', '--bare');
  world.repo('remote.git', '--bare');
  const repo = world.clone();
  repo.commit({ 'src/a.txt': 'A\n' });
  repo.git('push -q origin HEAD:refs/heads/old');
  repo.push({ '.loopx/config.yaml': `state: { url: ${JSON.stringify(state.dir)} }\n` });
  await repo.ok('init');
  await repo.ok('goal apply', repo.plan(PLAN));
  return { world, repo, state };
}

test('the state repository is found whatever is checked out, or left out of the checkout', async () => {
  const { world, repo, state } = await withPrivateState();
  repo.git('switch -q old');
  repo.git('update-ref -d refs/remotes/origin/main');
  for (const clone of [repo, world.clone('-b old'), world.clone('--sparse'), world.clone('--bare')])
    expect((await clone.ok('todo note a Found')).revision).toBe(tip(state));
  expect(await repo.ok('doctor --restore --as-person')).toMatchObject({ changed: false });
  const narrow = world.clone('-b old --single-branch');
  for (const line of ['status', 'init'])
    expect(await narrow.run(line)).toMatchObject(unclear(/default branch/, state.dir, 'origin'));
  expect(await narrow.ok('init --remote', [state.dir])).toMatchObject({ result: 'adopted' });
  expect(await titles(narrow)).toEqual(['First']);
  expect(hasState(world.remote)).toBe(false);
});

test('a config file that names another repository is refused, with the choice', async () => {
  const { world, repo, state } = await withPrivateState();
  const other = world.repo('other.git', '--bare');
  for (const clone of [repo, world.clone()]) {
    clone.write({ '.loopx/config.yaml': `state: { url: ${JSON.stringify(other.dir)} }\n` });
    for (const line of ['todo add Second', 'init', 'doctor --restore --as-person'])
      expect(await clone.run(line)).toMatchObject(unclear(/whole history is published/, state.dir, other.dir));
  }
  expect(hasState(other)).toBe(false);
  expect(await repo.ok('init --remote', [other.dir])).toMatchObject({
    result: 'published',
    warnings: [expect.stringContaining('did not have the state')],
  });
  expect((await repo.ok('todo add Second')).revision).toBe(tip(other));
});

test('no repair sends the state to a remote that never had it', async () => {
  const { world, repo } = await small({ remote: true });
  const other = world.repo('public.git', '--bare');
  repo.git('remote set-url origin', [other.dir]);
  repo.push({ 'code.txt': 'Code\n' });
  expect((await repo.run('doctor')).error).toMatchObject({
    message: expect.stringContaining('nothing shows that origin has ever had it'),
    next: expect.not.arrayContaining(['loopx doctor --restore']),
  });
  expect(await repo.run('doctor --restore --as-person')).toMatchObject(failure(3, 'state_location_unclear'));
  expect((await repo.run('init')).exit).toBe(3);
  expect(hasState(other)).toBe(false);
  expect(await repo.ok('init --remote origin')).toMatchObject({ result: 'published', revision: tip(world.remote) });
});

test('a plain init does not publish a local branch', async () => {
  const { world, repo } = await small();
  const remote = world.repo('remote.git', '--bare');
  repo.git('remote add origin', [remote.dir]);
  repo.push({ 'code.txt': 'Code\n' });
  repo.git('config --unset loopx.local');
  expect((await repo.run('init')).error.next).toEqual(['loopx init --local', 'loopx init --remote origin']);
  expect(hasState(remote)).toBe(false);
});

test.each([
  ['every branch', [], true],
  ['every branch', [], false],
  ['the default branch', ['--single-branch'], false],
])('a fork with %s %j makes no second state (upstream fetched: %s)', async (_, flags, fetched) => {
  const { world } = await small({ remote: true });
  const fork = forkOf(world, flags);
  const before = fork.git('for-each-ref');
  world.home.git('clone -q fork.git mine');
  const repo = world.at('mine');
  repo.git('remote add upstream', fetched ? ['-f'] : [], [world.remote.dir]);
  for (const line of ['todo add Second', 'init'])
    expect(await repo.run(line)).toMatchObject(unclear(/upstream/, 'upstream', 'origin'));
  await repo.ok('init --remote upstream');
  expect((await repo.ok('todo add Second')).revision).toBe(tip(world.remote));
  expect(fork.git('for-each-ref')).toBe(before);
});

test('a clone stays with its state when origin is renamed and a fork takes its name', async () => {
  const { world, repo } = await small({ remote: true });
  repo.git('remote rename origin upstream');
  repo.git('remote add -f origin', [forkOf(world).dir]);
  expect((await repo.ok('todo add Second')).revision).toBe(tip(world.remote));
});

test("a clone that never noted its remote is asked for it beside a contributor's fork", async () => {
  const { world, repo } = await small({ remote: true });
  repo.git('config --unset loopx.seenat');
  repo.git('remote add -f contributor', [forkOf(world).dir]);
  expect((await repo.run('todo add Second')).error.next).toContain('loopx init --remote origin');
  await repo.ok('init --remote origin');
  expect((await repo.ok('todo add Second')).revision).toBe(tip(world.remote));
});

test('a push URL for another repository is refused before anything is pushed, and reads go on', async () => {
  const { world, repo } = await small({ remote: true });
  const fork = forkOf(world);
  repo.git('remote set-url --push origin', [fork.dir]);
  expect(await repo.run('todo add Second')).toMatchObject(unclear(/pushes to/, world.remote.dir, fork.dir));
  expect([tip(fork), await titles(repo)]).toEqual([tip(world.remote), ['First']]);
  await repo.ok('init --remote', [world.remote.dir]);
  expect((await repo.ok('todo add Second')).revision).toBe(tip(world.remote));
});

const remoteWith = (...settings) => ({
  top: '/work/app',
  commonDir: '/work/app/.git',
  settings,
  config: new Map(settings),
});

test('all the spellings of a URL have one address', () => {
  const addresses = (...urls) => [...new Set(urls.map((url) => addressOf(remoteWith(), url)))];
  expect(
    addresses(
      'https://me:word@Example.com/Team/app.git',
      'git@example.com:team/app',
      'ssh://git@example.com:22/team/app.git/',
    ),
  ).toEqual(['example.com:team/app']);
  expect(addresses('../state.git', 'file:///work/state', '/work/state/.git')).toHaveLength(1);
});

test.each([
  ['remote.origin.pushurl', 'git@example-work:team/app.git', true],
  ['remote.origin.pushurl', 'ssh://git@ssh.example.com:443/team/app.git', true],
  ['remote.origin.pushurl', 'git@example.org:team/app.git', false],
  ['remote.origin.pushurl', 'git@example.com:me/app.git', false],
  ['remote.origin.pushurl', 'https://example.org/team/app', false],
  ['url.git@example.com:.pushinsteadof', 'https://example.com/', true],
  ['url.git@example.com:me/.pushinsteadof', 'https://example.com/team/', false],
])('with %s = %s, a push reaches what is fetched: %s', (key, value, same) => {
  const repo = remoteWith(['remote.origin.url', 'https://example.com/team/app'], [key, value]);
  expect(pushesWhereItFetches(repo, 'origin')).toBe(same);
});
