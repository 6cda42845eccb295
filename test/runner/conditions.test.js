import { describe, expect, test } from 'vitest';
import { soakTest } from '../support/soak.js';
import { agentOf, CHECK, head, hook, loop, once, PAGER, pages, read, setUp, subjects, writer } from './support.js';

const deferred = (defer_until) => [{ id: 'a', title: 'First', defer_until }];
/** Passes once the home folder has the file `up`, and counts its runs. */
const UP = { run: 'cd "$HOME"; printf . >> runs; test -e up' };
const WITH_UP = { checks: { ...CHECK, up: UP } };

test.each([
  ['pushed:upstream', ({ repo }) => repo.git('push -q origin HEAD:refs/heads/upstream')],
  ['release:v1', ({ repo }) => repo.git('push -q origin HEAD:refs/tags/v1')],
  ['check:up', ({ world }) => world.home.write({ up: '' })],
  ['at:2099-01-01', ({ world }) => world.setTime('2099-01-01T00:00Z')],
])('%s is polled without a commit, and met with one', async (condition, meet) => {
  const made = await setUp({ remote: true, config: WITH_UP, todos: deferred(condition) });
  const before = head(made.world.remote);
  expect(await made.repo.ok('monitor poll')).toMatchObject({ changed: false, revision: before });
  meet(made);
  expect(await made.repo.ok('monitor poll')).toMatchObject({ changed: true });
  expect(subjects(made.world.remote, before)).toEqual([expect.stringContaining('Resume a')]);
});

test('the poller backs off', async () => {
  const { world, lane } = await setUp({ config: WITH_UP, todos: deferred('check:up') });
  await loop(lane, { agent: agentOf(), max_time: '2m' });
  // Every 10 seconds at first, then after a quarter of the time so far. A fixed pace would make 13 runs.
  expect(read(world.home, 'runs').length).toBe(9);
});

test('a monitor is asked at its own pace, and frees the work that waits for it', async () => {
  const { world, repo, lane } = await setUp({ config: WITH_UP });
  await repo.ok('monitor add check:up --id service --every 30m');
  await repo.ok('todo defer a --until monitor:service');
  expect((await repo.run('monitor remove service')).error.code).toBe('monitor_in_use');
  const before = head(repo);
  await loop(lane, { agent: agentOf(), max_time: '70m' });
  expect([read(world.home, 'runs'), head(repo)]).toEqual(['...', before]);
  world.home.write({ up: '' });
  expect(await loop(lane, { agent: writer(lane), max_turns: 1 })).toMatchObject({ spent: 1 });
  expect((await repo.ok('monitor list')).monitors).toMatchObject([{ id: 'service', status: 'met' }]);
  await repo.ok('monitor remove SERVICE');
  expect(await repo.run('monitor add weather:fine')).toMatchObject({ exit: 2, error: { code: 'invalid_condition' } });
});

test('a Condition that cannot be asked holds no other up', async () => {
  const todos = [...deferred('release:v1'), { id: 'b', title: 'Second', defer_until: 'check:test' }];
  const { repo } = await setUp({ todos });
  expect((await repo.ok('monitor poll')).warnings).toEqual([expect.stringContaining('needs a remote')]);
  expect(await repo.states()).toEqual({ a: 'deferred', b: 'ready' });
});

test('a met stop condition pauses the Goal, and its question is sent before the loop ends', async () => {
  const config = { ...WITH_UP, notify: { phone: PAGER } };
  const { world, lane } = await setUp({ config, goal: { stop_condition: 'check:up' } });
  world.home.write({ up: '' });
  expect(await loop(lane, { agent: agentOf() })).toMatchObject({ stopped: 'paused', turns: 0 });
  expect(pages(world)).toMatchObject([{ question: expect.stringContaining('check:up is met') }]);
});

test('an overdue wait asks once, and can be waited on or dropped', async () => {
  const config = { notify: { phone: PAGER } };
  const { world, repo } = await setUp({ remote: true, config, todos: deferred('release:v1') });
  for (const [hours, count, answer] of [
    [23, 0],
    [2, 1],
    [1, 1, 'wait'],
    [23, 1],
    [2, 2, 'drop'],
  ]) {
    world.advance({ hours });
    await repo.ok('monitor poll');
    expect(pages(world)).toHaveLength(count);
    if (answer) await repo.ok(`gate answer ${pages(world).at(-1).id} ${answer} --as-person`);
  }
  expect(await repo.states()).toEqual({ a: 'dropped' });
});

test('an impossible wait asks at once', async () => {
  const todos = [...deferred('todo_done:b'), { id: 'b', title: 'Second' }];
  const { world, repo } = await setUp({ config: { notify: { phone: PAGER } }, todos });
  await repo.ok('todo drop b --as-person');
  expect(pages(world)).toMatchObject([{ question: expect.stringContaining('can no longer happen') }]);
});

describe('an effect', () => {
  soakTest('that was claimed and did not land keeps its Todo open', async () => {
    const { repo, lane } = await setUp({ remote: true });
    const { effect } = await lane.ok('effect declare release:v1 --todo a');
    const boaster = agentOf(() => ({ summary: 'Released v1' }));
    await expect(once(lane, { agent: boaster })).rejects.toMatchObject({ code: 'effect_pending' });
    expect((await repo.ok(`effect readback ${effect.id}`)).effects).toMatchObject([{ status: 'pending' }]);
    const releaser = agentOf(() => void lane.git('push -q origin HEAD:refs/tags/v1'));
    expect(await once(lane, { agent: releaser })).toMatchObject({ outcome: 'done', spent: 1 });
    expect((await repo.ok('evidence list')).evidence.map(({ tier }) => tier)).toContain('readback');
  });

  test('whose push broke off but landed is confirmed', async () => {
    const { world, repo, lane } = await setUp({ remote: true });
    await lane.ok('effect declare pushed:docs --todo a');
    hook(
      world.remote.dir,
      'reference-transaction',
      '[ "$1" = committed ] && grep -q heads/docs && kill -9 $PPID; exit 0',
    );
    expect(() => lane.git('push -q origin HEAD:refs/heads/docs')).toThrow();
    expect(await lane.ok('effect readback a')).toMatchObject({ changed: true, effect: { status: 'confirmed' } });
    expect(await lane.ok('effect readback')).toMatchObject({ changed: false });
    expect((await repo.run('effect readback nope')).error.code).toBe('unknown_effect');
  });

  test('is not met by an older push of the branch', async () => {
    const { lane } = await setUp({ remote: true });
    await lane.ok('effect declare pushed:main --todo a');
    lane.commit({ 'a.txt': 'work' });
    expect((await lane.ok('effect readback')).effect.status).toBe('pending');
  });
});
