import { describe, expect, test } from 'vitest';
import { project } from '../support/world.js';

const planOf = (...todos) => ({
  goal: { id: 'g1', objective: 'Ship' },
  todos: todos.map((todo) => ({ title: todo.id.toUpperCase(), ...todo })),
});

describe('claims', () => {
  test('a claim has one holder, and moves only with a higher epoch', async () => {
    const { repo, world } = await project();
    const [one, two] = [await repo.lane('one'), await repo.lane('two')];
    const epochs = [(await one.ok('todo claim A')).todo.claim.epoch];
    for (const line of [
      'claim a',
      'renew a',
      'release a',
      'done a --summary x',
      'defer a --until at:2999-01-01',
      'takeover a --reason x',
    ]) {
      expect((await two.run('todo', line)).error).toMatchObject({
        code: 'claim_held',
        message: expect.stringContaining('held by "one"'),
      });
    }
    epochs.push((await one.ok('todo handoff a --to two --note "Half done"')).todo.claim.epoch);
    epochs.push((await one.ok('todo takeover a --reason Urgent --force')).todo.claim.epoch);
    world.advance({ minutes: 46 });
    epochs.push((await two.ok('todo takeover a --reason Gone')).todo.claim.epoch);
    const { todo } = await two.ok('todo release a');
    expect(epochs).toEqual([1, 2, 3, 4]);
    expect(todo).toMatchObject({ state: 'ready', epoch: 5 });
    expect(todo.notes.map(({ text }) => text)).toEqual([
      'Handed to two: Half done',
      'Taken over from two: Urgent',
      'Taken over from one: Gone',
    ]);
  });

  test('what cannot run cannot be claimed or completed, by anyone', async () => {
    const { repo } = await project();
    const one = await repo.lane('one');
    for (const [id, code] of [
      ['b', 'dependency_open'],
      ['c', 'gate_blocked'],
      ['d', 'todo_not_open'],
    ]) {
      expect((await one.run(`todo claim ${id}`)).error.code).toBe(code);
      expect((await repo.run(`todo done ${id} --summary x --as-person`)).error.code).toBe(code);
    }
  });

  test('overlapping write scopes take turns, and capabilities choose the lane', async () => {
    const { repo } = await project({
      plan: planOf(
        { id: 'a', write_scope: ['src/**'] },
        { id: 'b', write_scope: ['src/cli'] },
        { id: 'c', capabilities: ['gpu'] },
        { id: 'd', write_scope: ['srcs/'] },
      ),
    });
    const lanes = [
      await repo.lane('one'),
      await repo.lane('two'),
      await repo.lane('three'),
      await repo.lane('four', '--capability GPU'),
    ];
    const started = [];
    for (const lane of lanes) started.push(await lane.run('turn start'));
    expect(started.map(({ todo, mode }) => todo?.id ?? mode)).toEqual(['a', 'd', 'agent_scope_wait', 'c']);
  });
});

describe('the life of a Todo', () => {
  test('the same title twice, and again after superseding, makes three Todos', async () => {
    const { repo } = await project({ plan: planOf() });
    const add = async () => (await repo.ok('todo add "Fix the build"')).todo.id;
    const [first, second] = [await add(), await add()];
    await repo.ok(`todo supersede ${first} --by ${second}`);
    const third = await add();
    expect(await repo.states()).toEqual({ [first]: 'superseded', [second]: 'ready', [third]: 'ready' });
    expect((await repo.run(`todo add Again --id ${first}`)).error.code).toBe('id_taken');
    expect((await repo.run(`todo show ${third.slice(0, -1)}`)).error.code).toBe('unknown_todo');
  });

  test('a successor inherits duties and whatever waited', async () => {
    const { repo } = await project({
      plan: planOf(
        { id: 'a', checks: ['test'], write_scope: ['src'], effects: ['release:v1'] },
        { id: 'b', depends_on: ['a'] },
        { id: 'c', defer_until: 'todo_done:a' },
        { id: 'z' },
      ),
    });
    await repo.ok('gate open Sure? --id q --blocks a');
    await repo.ok('todo supersede a --by z');
    expect((await repo.ok('todo show z')).todo).toMatchObject({
      state: 'blocked',
      gates: ['q'],
      checks: ['test'],
      write_scope: ['src'],
      effects: [{ condition: 'release:v1' }],
    });
    expect((await repo.ok('todo show b')).todo.depends_on).toEqual(['z']);
    expect((await repo.ok('todo show c')).todo.defer_until).toBe('todo_done:z');
    expect((await repo.ok('todo add Late --depends-on a')).todo.depends_on).toEqual(['z']);
  });

  test('dropping work asks about what waited for it, and never passes for doing it', async () => {
    const { repo } = await project({
      plan: planOf({ id: 'a' }, { id: 'b', depends_on: ['a'] }, { id: 'c', defer_until: 'todo_done:a' }),
    });
    await repo.ok('todo drop a --as-person');
    const { gates } = await repo.ok('gate list');
    expect(await repo.states()).toEqual({ a: 'dropped', b: 'blocked', c: 'deferred' });
    expect(gates.map(({ blocks, options }) => [blocks, options])).toEqual([
      [['b'], ['proceed', 'drop']],
      [['c'], ['wait', 'drop']],
    ]);
    await repo.ok(`gate answer ${gates[0].id} proceed --as-person`);
    await repo.ok(`gate answer ${gates[1].id} drop --as-person`);
    expect(await repo.states()).toEqual({ a: 'dropped', b: 'ready', c: 'dropped' });
  });

  test('reopening blocks what depends on it again, and keeps the old summary', async () => {
    const { repo } = await project();
    expect((await repo.ok('todo done a --summary "First try"')).todo.self_reported).toBe(true);
    expect((await repo.ok('todo reopen a')).todo.notes[0].text).toContain('First try');
    expect(await repo.states()).toMatchObject({ a: 'ready', b: 'blocked' });
  });

  test('a cycle is refused with its path, through dependencies, deferrals and successors', async () => {
    const { repo } = await project({
      plan: planOf({ id: 'a' }, { id: 'b', depends_on: ['a'] }, { id: 'c', depends_on: ['b'] }),
    });
    for (const line of [
      'edit a --depends-on c',
      'defer a --until todo_done:c',
      'edit a --depends-on a',
      'supersede a --by c',
      'edit a --effect todo_done:b',
    ]) {
      expect(await repo.run('todo', line)).toMatchObject({
        exit: 3,
        error: { code: 'dependency_cycle', message: expect.stringMatching(/(\w) -> (\w -> )*\1\./) },
      });
    }
  });

  test('a cycle through an effect is seen after its Todo was superseded', async () => {
    const { repo } = await project({
      plan: planOf({ id: 'a', effects: ['todo_done:b'] }, { id: 'b' }, { id: 'c', depends_on: ['a'] }),
    });
    expect((await repo.run('todo supersede b --by c')).error.code).toBe('dependency_cycle');
  });

  test('the list filters by state, label and text', async () => {
    const { repo } = await project({
      plan: planOf({ id: 'a', labels: ['UI'] }, { id: 'b', priority: 0 }, { id: 'c', depends_on: ['a'] }, { id: 'd' }),
    });
    await repo.ok('todo done d --summary x');
    await repo.ok('todo note c "Mind the Cache"');
    const ids = async (flags) => (await repo.ok('todo list', flags)).todos.map(({ id }) => id).join('');
    expect([
      await ids(''),
      await ids('--all'),
      await ids('--state Ready'),
      await ids('--state done'),
      await ids('--label ui'),
      await ids('--grep cache'),
    ]).toEqual(['bac', 'bacd', 'ba', 'd', 'a', 'c']);
  });
});

describe('evidence', () => {
  test('a caller states only the lower tiers, and evidence goes stale with the code', async () => {
    const { repo } = await project({ plan: planOf({ id: 'a', checks: ['test'] }) });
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
      plan: planOf({ id: 'a', checks: ['test'] }),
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
});
