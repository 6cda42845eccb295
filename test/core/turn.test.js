import { describe, expect, test } from 'vitest';
import { project } from '../support/world.js';

const planOf = (todos, goal = {}) => ({
  goal: { id: 'g1', objective: 'Ship', acceptance: [{ text: 'Tests pass', check: 'test' }], ...goal },
  todos: todos.map((todo) => ({ title: 'Work', ...todo })),
});
const commits = (repo) => Number(repo.git('rev-list --count loopx/state'));

describe('a turn', () => {
  test('is two commits, spends once, and its packet can be printed again', async () => {
    const { repo } = await project({ plan: planOf([{ id: 'a', checks: ['test'] }]) });
    const one = await repo.lane('one');
    const before = commits(repo);
    const started = await one.ok('turn start');
    expect(await one.ok('turn start')).toMatchObject({ turn: started.turn, packet: started.packet, changed: false });
    const line = 'turn finish --summary Built --done --op-id once';
    const finished = await one.write({ 'a.js': '1' }).ok(line);
    expect(finished).toMatchObject({
      outcome: 'done',
      spent: 1,
      todo: { state: 'done', evidence: [{ check: 'test', result: 'passed' }] },
    });
    expect(await one.write({ broken: '' }).ok(line)).toEqual({ ...finished, changed: false });
    expect((await one.run('turn finish --summary Again --done')).error.code).toBe('no_open_turn');
    expect([commits(repo) - before, (await one.ok('quota show')).quota.spent]).toEqual([2, 1]);
  });

  test('progress is changed code in a turn that did not fail', async () => {
    const { repo } = await project({ plan: planOf([{ id: 'a', checks: ['test'] }]) });
    const one = await repo.lane('one');
    expect(await one.turn({ 'a.js': '1' }, '')).toMatchObject({
      outcome: 'progress',
      spent: 1,
      todo: { claim: { agent_id: 'one' } },
    });
    expect(await one.turn({}, '')).toMatchObject({ outcome: 'no_progress', spent: 0 });
    expect(await one.turn({ broken: '' })).toMatchObject({ exit: 3, spent: 0, error: { code: 'validation_failed' } });
    expect((await one.ok('turn start')).packet).toMatch(/The turn failed: check test failed.*Did the work/s);
    expect((await one.ok('quota show')).quota.spent).toBe(1);
  });

  test('--strict refuses a Todo with no check, and todo done within a turn counts for it', async () => {
    const { repo } = await project();
    const one = await repo.lane('one');
    expect((await one.turn({}, '--done --strict')).error.code).toBe('no_checks');
    await one.ok('todo done a --summary x');
    expect(await one.ok('turn finish --summary x')).toMatchObject({ outcome: 'done', spent: 1 });
  });

  test('belongs to its work tree, until --resume fences it out', async () => {
    const { repo, world } = await project({ remote: true });
    const here = await repo.lane('one');
    const there = world.clone().with({ LOOPX_AGENT_ID: 'one' });
    await here.ok('turn start');
    expect((await there.run('turn start')).error.code).toBe('turn_open');
    expect((await there.run('turn finish --summary x --done')).error.code).toBe('stale_turn');
    expect((await there.ok('turn start --resume')).todo.claim.epoch).toBe(2);
    expect((await here.run('turn finish --summary x --done')).exit).toBe(3);
    expect((await there.ok('turn finish --summary x --done')).outcome).toBe('done');
  });

  test('a dead agent shows in status, is taken over, and cannot write back', async () => {
    const { repo, world } = await project({ plan: planOf([{ id: 'a' }]) });
    const [one, two] = [await repo.lane('one'), await repo.lane('two')];
    await one.ok('turn start');
    expect(await two.run('turn start')).toMatchObject({
      exit: 10,
      mode: 'agent_scope_wait',
      waiting_on: [{ kind: 'agent', who: 'one' }],
    });
    world.advance({ minutes: 46 });
    expect((await repo.text('status')).out).toContain('one went silent on a');
    expect((await two.ok('turn start')).packet).toContain('Taken over from one');
    expect(await one.run('turn finish --summary x --done')).toMatchObject({ exit: 3, error: { code: 'stale_epoch' } });
  });

  test('the packet stays under 4 KB however large the Goal, and says what it left out', async () => {
    const long = (word) => `${word} 語😀\n`.repeat(3000);
    const many = Array.from({ length: 60 }, (_, n) => ({ id: `dep-${n}` }));
    const todo = {
      id: 'x'.repeat(64),
      priority: 0,
      body: long('body'),
      depends_on: ['dep-0'],
      write_scope: many.map(({ id }) => `some/long/folder/${id}/**`),
    };
    const goal = {
      id: 'g'.repeat(64),
      objective: long('aim'),
      acceptance: many.map(({ id }) => long(id)),
      stop_condition: long('stop'),
    };
    const { repo } = await project({ plan: planOf([todo, ...many], goal) });
    const lane = await repo.lane('l'.repeat(64));
    await lane.ok('agent vision --role', [long('role')]);
    await repo.ok('todo done dep-0 --summary', [long('concluded')]);
    for (const word of ['old', 'middle', 'newest']) await repo.ok(`todo note ${todo.id}`, [long(word)]);
    const { packet } = await lane.ok('turn start');
    expect(Buffer.byteLength(packet)).toBeLessThan(4000);
    for (const part of [
      'aim 語',
      'body 語',
      'role 語',
      'newest 語',
      'concluded 語',
      'Left out: ',
      '--summary "WHAT YOU DID AND WHY" --done',
    ])
      expect(packet).toContain(part);
    expect(packet.isWellFormed()).toBe(true);
  });
});

describe('the write scope', () => {
  const SCOPED = planOf([{ id: 'a', write_scope: ['src', '*.md'] }]);

  test('a stray change is refused, committed or not, until it is undone', async () => {
    const { repo } = await project({ plan: SCOPED, remote: true });
    const one = await repo.write({ 'older.txt': 'not mine' }).lane('one');
    expect((await one.turn({ 'src/.a.js': '1', 'lib/b.js': '1' })).error).toMatchObject({
      code: 'write_scope_violation',
      message: expect.stringContaining('lib/b.js changed'),
    });
    one.push({});
    expect((await one.run('turn finish --summary x --done')).error.code).toBe('write_scope_violation');
    one.commit({ 'lib/b.js': null });
    expect((await one.ok('turn finish --summary x --done')).outcome).toBe('done');
  });

  test.each(['merge --no-edit origin/main', 'rebase origin/main'])('git %s is no breach', async (update) => {
    const { repo, world } = await project({ plan: SCOPED, remote: true });
    const one = await repo.lane('one');
    await one.ok('turn start');
    one.git('switch -c work');
    one.commit({ 'src/a.js': '1' });
    world.clone().push({ 'lib/theirs.js': '1' });
    one.git('fetch');
    one.git(update);
    expect((await one.ok('turn finish --summary x --done')).outcome).toBe('done');
  });
});

describe('where the code is', () => {
  test('validated: status flags code until it is pushed', async () => {
    const { repo } = await project({ remote: true });
    await (await repo.lane('one')).turn({ 'a.js': '1' });
    expect((await repo.text('status')).out).toMatch(/Not pushed +the code of a/);
    repo.push({});
    expect((await repo.text('status')).out).not.toContain('Not pushed');
  });

  test("pushed: the commit must read back, and the packet's commands bring another clone what it needs", async () => {
    const { repo, world } = await project({
      plan: planOf([{ id: 'a' }, { id: 'b', depends_on: ['a'] }], { done_when: 'pushed' }),
      remote: true,
    });
    const [one, other, auditor] = [await repo.lane('one'), world.clone(), world.clone()];
    expect((await one.turn({ 'a.js': '1' })).error.code).toBe('code_not_pushed');
    one.git('switch -c feature');
    const commit = one.commit({});
    expect((await one.run('turn finish --summary x --done')).error.code).toBe('code_not_pushed');
    one.git('push origin HEAD');
    expect((await one.ok('turn finish --summary x --done')).todo.code).toMatchObject({
      branch: 'feature',
      commit,
      pushed: true,
    });

    const two = await other.lane('two');
    const { packet } = await two.ok('turn start');
    expect((await two.run('turn finish --summary x --done')).error.code).toBe('code_missing');
    for (const [, line] of packet.matchAll(/^git ([^#\n]+)/gm)) two.git(line);
    two.push({ 'b.js': '1' });
    await two.ok('turn finish --summary x --done');
    expect((await auditor.run('goal close')).error.code).toBe('code_missing');
    auditor.git('pull');
    expect((await auditor.ok('goal close')).goal.outcome).toBe('achieved');
  });

  test('pushed: work that a crash left in the tree is not completed unpushed', async () => {
    const { repo, world } = await project({ plan: planOf([{ id: 'a' }], { done_when: 'pushed' }), remote: true });
    const one = await repo.lane('one');
    await one.ok('turn start');
    one.write({ 'a.js': '1' });
    world.advance({ hours: 1 });
    expect((await one.turn()).error.code).toBe('code_not_pushed');
  });

  test('merged: a PR is waited for though a Todo on it waits for the one in review', async () => {
    const { repo } = await project({
      plan: planOf(
        [
          { id: 'a', pr: 1 },
          { id: 'b', pr: 1, depends_on: ['a'] },
        ],
        { done_when: 'merged' },
      ),
      remote: true,
    });
    const one = await repo.lane('one');
    await one.ok('turn start');
    one.git('switch -c work');
    one.push({ 'a.js': '1' });
    await one.ok('turn finish --summary x --done');
    expect(await one.ok('quota should-run')).toMatchObject({
      mode: 'monitor_quiet_skip',
      waiting_on: [{ kind: 'ci', id: '1' }],
    });
  });

  test('merged: pushed work waits for review and holds no lease; work without code is done at once', async () => {
    const { repo } = await project({
      plan: planOf([{ id: 'talk' }, { id: 'a' }], { done_when: 'merged' }),
      remote: true,
    });
    const one = await repo.lane('one');
    expect((await one.turn()).outcome).toBe('done');
    await one.ok('turn start');
    one.git('switch -c work');
    one.push({ 'a.js': '1' });
    const { outcome, todo } = await one.ok('turn finish --summary x --done');
    expect([outcome, todo.claim]).toEqual(['in_review', undefined]);
    expect(await one.ok('quota should-run')).toMatchObject({
      mode: 'user_gate',
      waiting_on: [{ kind: 'review', delivery: { status: 'undelivered' } }],
    });
  });
});
