import { describe, expect, test } from 'vitest';
import { REFTABLE } from '../support/world.js';
import { failure, gitCommandsOf, justBefore, small, tip, titles } from './support.js';

describe.each([
  { authority: 'local', remote: false, move: 'update-ref' },
  { authority: 'remote', remote: true, move: 'push' },
])('with a $authority authority', ({ remote, move }) => {
  const truth = (world, repo) => (remote ? world.remote : repo);

  /** Makes a rival's write now, and lets it reach the authority between our commit and our move of the ref. */
  async function loseTo(world, repo, write) {
    const holder = truth(world, repo);
    const before = tip(holder);
    const { revision } = await write(remote ? world.clone() : repo);
    holder.git(`update-ref refs/heads/loopx/state ${before}`);
    justBefore(move, () => holder.git(`update-ref refs/heads/loopx/state ${revision}`));
    return revision;
  }

  test('a write is one commit with one receipt, and a write that changes nothing is none', async () => {
    const { world, repo } = await small({ remote });
    const holder = truth(world, repo);
    const before = tip(holder);
    const { revision, op_id } = await repo.ok('todo add Second');
    expect(holder.git('log -1 --format=%H,%P loopx/state')).toBe(`${revision},${before}`);
    expect(holder.git(`diff ${before} ${revision} -- receipts`).match(/(?<=^\+op_id: ).*/gm)).toEqual([op_id]);
    expect(await repo.ok('todo edit a --title First')).toMatchObject({ changed: false, revision });
    expect(tip(holder)).toBe(revision);
  });

  test('the loser of a race writes again on top of the winner', async () => {
    const { world, repo } = await small({ remote });
    const winner = await loseTo(world, repo, (rival) => rival.ok('todo add Theirs'));
    const { revision } = await repo.ok('todo add Ours');
    expect(repo.git(`rev-parse ${revision}^`)).toBe(winner);
    expect(await titles(repo)).toEqual(['First', 'Ours', 'Theirs']);
  });

  test('the loser of a claim is told who holds it', async () => {
    const { world, repo } = await small({ remote });
    await repo.lane('rival');
    const late = await repo.lane('late');
    const winner = await loseTo(world, repo, (rival) => rival.ok('todo claim a --agent-id rival'));
    expect(await late.run('todo claim a')).toMatchObject({
      exit: 3,
      error: { message: expect.stringContaining('rival') },
    });
    expect(tip(truth(world, repo))).toBe(winner);
  });

  test('an operation id returns its first result, and is refused for other input', async () => {
    const { world, repo } = await small({ remote });
    const other = remote ? world.clone() : repo;
    const first = await repo.ok('todo add Once --op-id job.1');
    const { revision } = await repo.ok(`todo edit ${first.todo.id} --title Renamed`);
    expect(await other.ok('todo add Once --op-id job.1')).toEqual({ ...first, changed: false });
    expect(await other.run('todo add Twice --op-id job.1')).toMatchObject(failure(3, 'op_id_conflict'));
    expect(tip(truth(world, repo))).toBe(revision);
  });

  test('an operation that races with its own repeat takes effect once', async () => {
    const { world, repo } = await small({ remote });
    const revision = await loseTo(world, repo, (rival) => rival.ok('todo add Once --op-id job'));
    expect(await repo.ok('todo add Once --op-id job')).toMatchObject({ revision, changed: false });
    expect(await titles(repo)).toEqual(['First', 'Once']);
  });
});

test('a stale clone reports neither a refusal nor a no-op from what it last saw', async () => {
  const { world, repo } = await small({ remote: true });
  const stale = world.clone();
  await repo.ok('todo add Second --id b');
  expect(await stale.ok('todo note b Hello')).toMatchObject({ changed: true });
  await repo.ok('todo edit a --title Renamed');
  expect(await stale.ok('todo edit a --title First')).toMatchObject({ changed: true });
});

test.each(['url', 'pushurl'])("a remote's further %s, such as a public mirror's, gets nothing", async (key) => {
  const { world, repo } = await small({ remote: true });
  const mirror = world.repo('mirror.git', '--bare');
  for (const { dir } of key === 'url' ? [mirror] : [mirror, world.remote])
    repo.git(`config --add remote.origin.${key}`, [dir]);
  await repo.ok('todo add Once');
  await repo.ok('proposal open --name more', repo.plan('goal: { id: ship }\ntodos: [{ title: More }]\n'));
  expect([await titles(repo), mirror.git('for-each-ref')]).toEqual([['First', 'Once'], '']);
});

test('a local state branch is not moved under a work tree that has it checked out', async () => {
  const { world, repo } = await small();
  repo.git('worktree add -q ../look loopx/state');
  expect(await repo.run('todo add Second')).toMatchObject(failure(3, 'state_checked_out', /look/));
  expect(await titles(repo)).toEqual(['First']);
  world.at('look').git('switch -q --detach');
  await repo.ok('todo add Second');
});

// A ref in a reftable takes one more process to read.
test.skipIf(REFTABLE)('a warm read costs one fetch, and an uncontested write one push', async () => {
  const { repo } = await small({ remote: true });
  const opening = ['config', 'rev-parse'];
  const write = [...opening, 'cat-file', 'fast-import', 'update-ref'];
  expect(await gitCommandsOf(repo, 'todo list')).toEqual([...opening, 'fetch', 'for-each-ref'].sort());
  expect(await gitCommandsOf(repo, 'todo list --offline')).toEqual(opening);
  expect(await gitCommandsOf(repo, 'todo note a Hello')).toEqual([...write, 'push'].sort());
  const { repo: local } = await small();
  expect(await gitCommandsOf(local, 'todo list')).toEqual(opening);
  expect(await gitCommandsOf(local, 'todo note a Hello')).toEqual([...write, 'for-each-ref'].sort());
});
