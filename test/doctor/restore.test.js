import { expect, test } from 'vitest';
import { project, REFTABLE } from '../support/world.js';

const head = (holder) => holder.git('rev-parse loopx/state');

test.each([
  ['deleted', 'update-ref -d refs/heads/loopx/state'],
  ['rewound', 'update-ref refs/heads/loopx/state loopx/state~1'],
  ['overwritten with code', 'update-ref refs/heads/loopx/state main'],
])('a branch that was %s is restored from a clone that never ran loopx', async (_, damage) => {
  const { world, repo } = await project({ remote: true });
  const [backup, good] = [world.clone(), head(world.remote)];
  world.remote.git(damage);
  expect((await repo.run('todo add More')).error.code).toBe('history_rewritten');
  expect((await backup.run('doctor')).error.next).toEqual(['loopx doctor --restore', 'loopx doctor --accept-rewrite']);

  expect((await backup.ok('doctor --restore --as-person')).changed).toBe(true);
  expect(head(world.remote)).toBe(good);
  await repo.ok('todo add More');
});

test('a repair needs a person', async () => {
  const { world, repo } = await project({ remote: true });
  const agent = await repo.lane('one');
  world.remote.git('update-ref refs/heads/loopx/state loopx/state~1');
  const damaged = head(world.remote);
  for (const flag of ['--restore', '--accept-rewrite', '--revert']) {
    expect((await agent.run('doctor --as-person', flag)).error.code).toBe('person_required');
    expect((await repo.run('doctor', flag)).error.code).toBe('confirmation_required');
  }
  expect(head(world.remote)).toBe(damaged);
});

test('a restore from a stale clone is completed by a fresher one', async () => {
  const { world, repo } = await project({ remote: true });
  const stale = world.clone();
  const { revision } = await repo.ok('todo add Newest --id e');
  world.remote.git('update-ref -d refs/heads/loopx/state');
  await stale.ok('doctor --restore --as-person');
  await repo.ok('doctor --restore --as-person');
  expect(head(world.remote)).toBe(revision);
  expect(await stale.states()).toHaveProperty('e');
  expect((await stale.ok('doctor --restore --as-person')).changed).toBe(false);
});

test('after a second init, a restore needs no force and both clones go on', async () => {
  const { world, repo } = await project({ remote: true });
  world.remote.git('update-ref -d refs/heads/loopx/state');
  world.remote.git('config receive.denyNonFastForwards true');
  const other = world.clone();
  world.advance({ hours: 1 });
  await other.ok('init');
  const { revision } = await other.ok('goal apply', other.plan({ goal: { id: 'other', objective: 'Start again' } }));
  expect((await repo.run('doctor')).error.message).toContain('Create Goal other');

  await repo.ok('doctor --restore --as-person');
  expect(world.remote.git('rev-parse loopx/state^2')).toBe(revision);
  expect((await other.ok('goal list')).goals.map(({ id }) => id)).toEqual(['ship']);
  await other.ok('todo add More');
  await other.ok('verify');
});

test('a rewrite that was meant is accepted, and can still be taken back', async () => {
  const { world, repo } = await project({ remote: true });
  const { revision } = await repo.ok('todo add Private --id e');
  world.remote.git('update-ref refs/heads/loopx/state loopx/state~1');
  await repo.ok('doctor --accept-rewrite --as-person');
  expect(await repo.states()).not.toHaveProperty('e');

  expect((await repo.run('doctor --restore --from main --as-person')).error.code).toBe('unknown_revision');
  await repo.ok(`doctor --restore --from refs/loopx/set-aside/${revision.slice(0, 10)} --as-person`);
  expect(await repo.states()).toHaveProperty('e');

  world.remote.git('update-ref refs/heads/loopx/state main');
  expect((await repo.run('doctor --accept-rewrite --as-person')).error.code).toBe('not_a_state');
  world.remote.git('update-ref -d refs/heads/loopx/state');
  expect((await repo.run('doctor --accept-rewrite --as-person')).error.next).toEqual(['loopx init']);
  expect((await repo.ok('init')).result).toBe('created');
});

test.skipIf(REFTABLE)('a local state branch whose ref was damaged or deleted comes back', async () => {
  const { repo } = await project();
  const good = head(repo);
  const file = '.git/refs/heads/loopx/state';
  expect((await repo.write({ [file]: 'junk' }).run('doctor')).error.next[0]).toMatch(/^rm .*state/);
  repo.write({ [file]: null });
  expect((await repo.run('doctor')).error.message).toContain('was deleted');
  await repo.ok('doctor --restore --as-person');
  expect(head(repo)).toBe(good);
});
