import { expect, test } from 'vitest';
import { world as emptyWorld } from '../support/world.js';
import { failure, justBefore, PLAN, small, tip, titles } from './support.js';

const roots = (repo) => repo.git('rev-list --count --max-parents=0 loopx/state');

function addRemote(repo, name) {
  const remote = repo.world.repo(`${name}.git`, '--bare');
  repo.git(`remote add ${name}`, [remote.dir]);
  return remote;
}

test('init makes an orphan branch once, where the clone has its remote or else in the clone', async () => {
  const world = emptyWorld();
  const [alone, shared] = [world.repo(), world.repo()];
  const remote = addRemote(shared, 'upstream');
  for (const [repo, holder, authority] of [
    [alone, alone, 'local'],
    [shared, remote, 'upstream'],
  ]) {
    repo.commit({ 'code.txt': 'Code\n' });
    if (holder === remote) repo.git('push -q upstream HEAD');
    expect(await repo.run('status')).toMatchObject({
      exit: 2,
      error: { code: 'not_initialized', next: ['loopx init'] },
    });
    const { revision, ...first } = await repo.ok('init');
    expect(first).toMatchObject({ result: 'created', authority, changed: true });
    expect(holder.git('rev-list loopx/state')).toBe(revision);
    expect(await repo.ok('init')).toMatchObject({ result: 'adopted', revision, changed: false });
  }
});

test('of two clones that init at once, the loser adopts', async () => {
  const world = emptyWorld();
  world.repo('remote.git', '--bare');
  const [first, second] = [world.clone(), world.clone()];
  first.push({ 'code.txt': 'Code\n' });
  justBefore('push', async () => {
    await first.ok('init');
    await first.ok('goal apply', first.plan(PLAN));
  });
  expect(await second.ok('init')).toMatchObject({ result: 'adopted', revision: tip(world.remote) });
  expect(roots(world.remote)).toBe('1');
});

test('local state stays local until init --remote publishes it', async () => {
  const { world, repo } = await small();
  const remote = addRemote(repo, 'remote');
  const { revision } = await repo.ok('todo add Second');
  expect(remote.git('for-each-ref')).toBe('');
  repo.commit({ 'code.txt': 'Code\n' });
  repo.git('push -q remote HEAD');
  expect(await repo.ok('init --remote remote')).toMatchObject({ result: 'published', revision });
  await world.clone().ok('todo add Third');
  // No local branch is left for this to rewind the state to.
  repo.git('push -q --all --force remote');
  expect(await titles(repo)).toEqual(['First', 'Second', 'Third']);
  repo.git(`branch loopx/state ${revision}`);
  expect((await repo.ok('doctor')).checks).toContainEqual(
    expect.objectContaining({ status: 'warn', next: ['git branch -D loopx/state'] }),
  );
});

test('init --remote catches up a copy that git push --all left there', async () => {
  const { repo } = await small();
  const remote = addRemote(repo, 'origin');
  repo.git('push -q --all origin');
  const { revision } = await repo.ok('todo add Second');
  expect(await repo.ok('init --remote origin')).toMatchObject({ result: 'published', revision });
  expect(tip(remote)).toBe(revision);
});

test('two states are never joined, and the refusal leaves the local one working', async () => {
  const [{ world }, { repo }] = [await small({ remote: true }), await small({ plan: PLAN.replace('First', 'Mine') })];
  const theirs = tip(world.remote);
  repo.git('remote add origin', [world.remote.dir]);
  expect(await repo.run('init --remote origin')).toMatchObject(failure(3, 'state_diverged'));
  expect(tip(world.remote)).toBe(theirs);
  expect(await titles(repo)).toEqual(['Mine']);
  const other = addRemote(repo, 'other');
  const revision = tip(repo);
  expect(await repo.ok('init --remote other')).toMatchObject({ result: 'published', revision });
  expect(tip(other)).toBe(revision);
});

test('init --remote moves the newest state from one remote to another', async () => {
  const { world, repo } = await small({ remote: true });
  const { revision } = await world.clone().ok('todo add Second');
  const second = addRemote(repo, 'second');
  const moved = await repo.ok('init --remote second');
  expect(moved).toMatchObject({ result: 'published', revision, warnings: [expect.stringContaining('Other clones')] });
  expect((await repo.ok('todo add Third')).revision).toBe(tip(second));
  expect(tip(world.remote)).toBe(revision);
});

test('a clone whose remote is lost carries on from what it saw', async () => {
  const { world, repo } = await small({ remote: true });
  const heir = world.clone();
  await heir.ok('status');
  repo.git('remote set-url origin', [world.at('lost.git').dir]);
  const second = addRemote(repo, 'second');
  await repo.ok('init --remote second');
  expect(tip(second)).toBe(tip(world.remote));
  heir.git('remote remove origin');
  await heir.ok('init');
  expect(await titles(heir)).toEqual(['First']);
});

test('init --local refuses to fork state that the remote has, seen or not', async () => {
  const { world, repo } = await small({ remote: true });
  for (const clone of [repo, world.clone(), world.clone('--single-branch')])
    expect(await clone.run('init --local')).toMatchObject(failure(3, 'state_is_shared'));
});

test('init --local sends nothing to the remote, and works without it', async () => {
  const world = emptyWorld();
  const [repo, cutOff] = [world.repo(), world.repo()];
  const remote = addRemote(repo, 'origin');
  cutOff.git('remote add origin', [world.at('lost.git').dir]);
  for (const clone of [repo, cutOff]) {
    expect(await clone.ok('init --local')).toMatchObject({ result: 'created', authority: 'local' });
    expect((await clone.ok('goal apply', clone.plan(PLAN))).revision).toBe(tip(clone));
  }
  expect(remote.git('for-each-ref')).toBe('');
});

test('a choice of authority that is unclear is refused', async () => {
  const world = emptyWorld();
  const repo = world.repo();
  for (const name of ['one', 'two']) addRemote(repo, name);
  expect(await repo.run('init')).toMatchObject({
    exit: 2,
    error: { code: 'remote_ambiguous', next: ['loopx init --remote one', 'loopx init --remote two'] },
  });
  expect(await repo.run('init --remote three')).toMatchObject(failure(2, 'unknown_remote'));
  expect(await repo.run('init --local --remote one')).toMatchObject(failure(2, 'invalid_input'));
  expect(await world.home.run('init')).toMatchObject(failure(2, 'not_a_repository'));
  expect(await repo.with({ HOME: repo.dir }).run('init --local')).toMatchObject(failure(2, 'no_git_identity'));
  expect(await repo.ok('init --remote two')).toMatchObject({ result: 'created', authority: 'two' });
});

test('a fresh clone finds the separate state repository that the config names', async () => {
  const world = emptyWorld();
  const state = world.repo('state.git', '--bare');
  world.repo('remote.git', '--bare');
  const repo = world.clone();
  repo.push({ '.loopx/config.yaml': `state: { url: ${JSON.stringify(state.dir)} }\n`, 'src/a.txt': 'A\n' });
  await repo.ok('init');
  await repo.ok('goal apply', repo.plan(PLAN));
  const fresh = world.clone();
  expect(await fresh.run('init --local')).toMatchObject(failure(3, 'state_is_shared'));
  expect((await fresh.ok('-C src todo add Second')).revision).toBe(tip(state));
  expect(await titles(repo)).toEqual(['First', 'Second']);
  expect(world.remote.git('for-each-ref --format=%(refname)')).toBe('refs/heads/main');
});

test.each(['loopx', 'loopx/state/old'])('a branch named %s is named as the obstacle', async (branch) => {
  const world = emptyWorld();
  const repo = world.repo();
  repo.commit({});
  repo.git('branch', branch);
  expect(await repo.run('init')).toMatchObject(failure(3, 'branch_name_conflict', /in this clone/));
  const remote = addRemote(repo, 'origin');
  repo.git('push -q origin', branch);
  expect(await repo.run('init')).toMatchObject(failure(3, 'branch_name_conflict', /on origin/));
  remote.git(`branch -m ${branch} renamed`);
  await repo.ok('init');
  await repo.ok('goal apply', repo.plan(PLAN));
});

test('a code branch that only bears the name is left alone', async () => {
  const world = emptyWorld();
  const repo = world.repo();
  const code = repo.commit({ 'code.txt': 'Code\n' });
  repo.git('branch loopx/state');
  expect(await repo.run('init')).toMatchObject(failure(3, 'blocked_health', /no state branch/));
  expect(tip(repo)).toBe(code);
  expect(repo.git('config --list')).not.toContain('loopx.');
});

test('a state that is created away from origin comes with the way for other clones to find it', async () => {
  const world = emptyWorld();
  const repo = world.repo();
  for (const name of ['origin', 'private']) addRemote(repo, name);
  expect(await repo.ok('init --remote private')).toMatchObject({
    result: 'created',
    warnings: [expect.stringMatching(/look for the state on origin.*state\.url/)],
  });
});
