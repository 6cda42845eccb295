// What the rules are told about real work trees, remotes and checks.
import { describe, expect, test } from 'vitest';
import { CONFIG, project } from '../support/world.js';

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

  test.each([
    ['has lost its older entries', false],
    ['is empty', true],
  ])('a stray commit that is pushed is refused though the reflog %s', async (_, isEmpty) => {
    const { repo } = await project({ plan: SCOPED, remote: true });
    const one = await repo.lane('one');
    await one.ok('turn start');
    one.git('reflog expire --expire=all --all');
    one.push({ 'lib/b.js': '1' });
    if (isEmpty) one.git('reflog expire --expire=all --all');
    expect((await one.run('turn finish --summary x --done')).error?.code).toBe('write_scope_violation');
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
    expect((await repo.text('status')).out).toMatch(/Not pushed +the code of "a"/);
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

describe('evidence', () => {
  test('a caller states only the lower tiers, and evidence goes stale with the code', async () => {
    const { repo } = await project({ plan: planOf([{ id: 'a', checks: ['test'] }]) });
    expect((await repo.run('evidence add Passed --todo a --tier validated')).error.code).toBe('tier_reserved');
    await repo.ok('evidence run test --todo a');
    await repo.write({ broken: '' }).ok('evidence add "All tests pass" --todo a');
    expect((await repo.ok('evidence list')).evidence.map(({ tier, fresh }) => [tier, fresh])).toEqual([
      ['validated', false],
      ['observation', true],
    ]);
    expect(await repo.run('todo done a --summary x')).toMatchObject({ exit: 3, error: { code: 'validation_failed' } });
    const { todo } = await repo.write({ broken: null }).ok('todo done a --summary x');
    expect([todo.state, todo.self_reported]).toEqual(['done', undefined]);
  });

  test('a log stays on the machine, and a check that hangs fails at its timeout', async () => {
    const config = `checks:\n  test: { run: 'node -e "console.log(\\"PRIVATE\\" + \\"LINE\\"); setInterval(() => {}, 99)"', timeout: 2s }\n`;
    const { repo } = await project({
      plan: planOf([{ id: 'a', checks: ['test'] }]),
      files: { '.loopx/config.yaml': config },
    });
    const failed = await repo.run('evidence run test --todo a');
    expect(failed).toMatchObject({
      exit: 3,
      evidence: { result: 'failed', summary: expect.stringContaining('timed out') },
      error: { output: 'PRIVATELINE' },
    });
    expect(repo.git('log -p loopx/state')).not.toMatch(/PRIVATE|setInterval/);
  });

  test('a changed check is refused until it is restored or pinned anew', async () => {
    const { repo } = await project({
      plan: { goal: { id: 'g1', objective: 'Ship' }, todos: [{ id: 'a', title: 'A', checks: ['test'] }] },
    });
    const agent = await repo.lane('one');
    const weak = { '.loopx/config.yaml': 'checks: { test: { run: node -e 0 } }' };
    expect((await agent.turn({ ...weak, broken: '' })).error.code).toBe('check_changed');
    expect((await agent.run('evidence run test')).error.code).toBe('check_changed');
    expect((await agent.run('goal edit --pin test')).error.code).toBe('person_required');
    repo.write({ '.loopx/config.yaml': `\ufeff# a comment\r\n${CONFIG.replaceAll('\n', '\r\n')}` });
    expect((await agent.run('evidence run test')).error.code).toBe('validation_failed');
    await repo.write(weak).ok('goal edit --pin test --as-person');
    expect((await agent.turn()).outcome).toBe('done');
  });
});
