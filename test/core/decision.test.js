import { describe, expect, test } from 'vitest';
import { project } from '../support/world.js';

const planOf = (todos, goal = {}) => ({
  goal: { id: 'g1', objective: 'Ship', acceptance: [{ text: 'Tests pass', check: 'test' }], ...goal },
  todos: todos.map((todo) => ({ title: 'Work', ...todo })),
});
const mode = async (lane) => (await lane.ok('quota should-run')).mode;

describe('the decision table', () => {
  test('one Goal goes through every row', async () => {
    const { repo, world } = await project({ plan: planOf([], { quota: { slots: 2 } }), remote: true });
    world.setTime('2030-01-01T00:00Z');
    const [one, two] = [await repo.lane('one'), await repo.lane('two')];
    expect((await one.ok('turn start')).mode).toBe('autonomous_replan');
    expect(await mode(two)).toBe('agent_scope_wait');
    await one.ok('goal apply', repo.plan({ todos: ['a', 'b', 'c'].map((id) => ({ id, title: id })) }));
    await one.ok('turn finish --summary Planned');
    expect(await mode(one)).toBe('bounded_delivery');
    await repo.ok('gate open Sure? --id q --blocks b');
    await repo.ok('todo defer c --until at:2030-01-03T00:00:30Z');
    expect((await one.ok('turn start')).mode).toBe('scoped_user_gate_fallback');
    await one.ok('turn finish --summary x --done');
    expect(await mode(one)).toBe('user_gate');
    await repo.ok('gate answer q approve --as-person');
    expect(await one.run('quota should-run --exit-code')).toMatchObject({
      exit: 10,
      mode: 'quota_exhausted',
      quota: { slots: 2, spent: 2 },
      waiting_on: [{ kind: 'quota', delivery: { status: 'undelivered' } }, { kind: 'time' }],
    });
    world.advance({ hours: 24 });
    await one.turn();
    world.advance({ hours: 24 });
    expect(await one.ok('quota should-run')).toMatchObject({
      mode: 'monitor_quiet_skip',
      scheduler: { action: 'wait', wake_after_s: 30 },
      next_actor: { kind: 'external' },
    });
    await repo.ok('goal pause');
    expect(await one.ok('quota should-run')).toMatchObject({ mode: 'goal_inactive', scheduler: { action: 'stop' } });
    await repo.ok('goal resume');
    world.advance({ minutes: 1 });
    await one.turn();
    expect((await one.ok('turn start')).packet).toContain('loopx goal close');
    expect(await mode(two)).toBe('agent_scope_wait');
    await one.ok('goal close');
    expect(await one.ok('quota should-run')).toMatchObject({ mode: 'goal_inactive', next_actor: { kind: 'none' } });
    expect((await repo.run('todo add Late')).error.code).toBe('goal_closed');
  });

  test('a bad record blocks its own Goal alone, and names file, line and commit', async () => {
    const { repo, world } = await project({ remote: true });
    await repo.lane('one');
    await repo.ok('goal apply', repo.plan(planOf([{ id: 'a' }])));
    const commit = world.byHand({ 'goals/ship/todos/0/x.yaml': 'id: x\ntitle: X\npriority: high\n' });
    const reason = expect.stringContaining(
      `goals/ship/todos/0/x.yaml:3 (commit ${commit.slice(0, 10)}): priority must be a whole number`,
    );
    expect(await repo.ok('quota should-run --goal-id ship')).toMatchObject({
      should_run: false,
      mode: 'blocked_health',
      reason,
    });
    expect(await repo.run('turn start --goal-id ship --agent-id one')).toMatchObject({
      exit: 10,
      mode: 'blocked_health',
    });
    expect(await repo.run('todo add Y --goal-id ship')).toMatchObject({
      exit: 3,
      error: { code: 'blocked_health', line: 3 },
    });
    await repo.ok('todo add Y --goal-id g1');
    expect((await repo.ok('status')).goals.map((goal) => goal.mode)).toEqual(['bounded_delivery', 'blocked_health']);

    world.byHand({ 'goals/ship/todos/0/x.yaml': 'id: x\ntitle: X\ndepends_on: [nowhere]\n' });
    expect((await repo.ok('quota should-run --goal-id ship')).reason).toMatch(/x\.yaml:3.*depends on "nowhere"/);
    world.byHand({ 'goals/ship/todos/0/x.yaml': 'id: x\ntitle: X\n' });
    expect((await repo.ok('todo show x --goal-id ship')).todo.state).toBe('ready');
  });

  test('own claim, then priority, then age; open turns hold slots', async () => {
    const { repo } = await project({
      plan: planOf([{ id: 'z' }, { id: 'y' }, { id: 'x', priority: 1 }, { id: 'w', priority: 4 }], {
        quota: { slots: 3 },
      }),
    });
    const lanes = [await repo.lane('one'), await repo.lane('two'), await repo.lane('three'), await repo.lane('four')];
    await lanes[0].ok('todo claim w');
    const started = [];
    for (const lane of [...lanes, lanes[0]]) started.push(await lane.run('turn start'));
    expect(started.map((each) => each.todo?.id ?? each.mode)).toEqual(['w', 'x', 'z', 'quota_exhausted', 'w']);
  });
});

describe('no loop spins for ever', () => {
  test('three idle turns call a replan, and an empty replan asks a person', async () => {
    const { repo } = await project({ plan: planOf([{ id: 'a' }]) });
    const one = await repo.lane('one');
    for (let turn = 0; turn < 3; turn++)
      expect(await one.turn({}, '')).toMatchObject({ outcome: 'no_progress', spent: 0 });
    expect(await mode(one)).toBe('autonomous_replan');
    await one.turn({}, '');
    expect((await repo.ok('gate list')).gates).toMatchObject([{ status: 'open', origin: { kind: 'empty_replan' } }]);
    expect(await mode(one)).not.toBe('autonomous_replan');
  });

  test('six failed turns open a Gate, whatever plan edits and successors come between', async () => {
    const { repo } = await project({ plan: planOf([{ id: 't0', checks: ['test'] }]) });
    const one = await repo.lane('one');
    let failures = 0;
    for (
      let current = 0, started = await one.run('turn start');
      started.should_run;
      started = await one.run('turn start')
    ) {
      if (started.mode === 'autonomous_replan') {
        await one.ok(`todo add Again --id t${++current}`);
        await one.ok(`todo supersede t${current - 1} --by t${current}`);
        await one.ok('turn finish --summary Replanned');
      } else
        failures += (await one.write({ broken: String(failures) }).run('turn finish --summary x --done')).exit === 3;
      expect(failures).toBeLessThan(7);
    }
    const [gate] = (await repo.ok('gate list')).gates;
    expect([failures, gate.origin.kind, gate.status]).toEqual([6, 'stuck', 'open']);
    await repo.ok(`gate answer ${gate.id} approve --as-person`);
    expect((await one.turn({ broken: null })).outcome).toBe('done');
  });
});

describe('the final audit', () => {
  test('open work refuses it, and a failing check calls a replan', async () => {
    const { repo } = await project({ plan: planOf([{ id: 'a' }]) });
    const one = await repo.lane('one');
    expect(await one.run('goal close')).toMatchObject({
      exit: 3,
      error: { code: 'audit_failed', message: expect.stringContaining('Todo "a"') },
    });
    await one.turn({ broken: '' });
    expect((await one.run('goal close')).error.code).toBe('audit_failed');
    expect((await one.ok('quota should-run')).reason).toContain('the final audit failed');
    expect((await one.write({ broken: null }).ok('goal close')).goal).toMatchObject({
      status: 'closed',
      outcome: 'achieved',
    });
  });

  test.each([
    ['a plain item', ['It feels right'], false],
    ['no acceptance', [], false],
    ["an agent's own acceptance", [{ text: 'Tests pass', check: 'test' }], true],
  ])('one Gate has a person confirm %s', async (_, acceptance, byAgent) => {
    const { repo } = await project({ plan: planOf([{ id: 'a' }], { acceptance: byAgent ? [] : acceptance }) });
    const one = await repo.lane('one');
    await one.ok('goal apply', repo.plan({ goal: { acceptance } }));
    await one.turn();
    expect((await one.run('goal close')).error.code).toBe('acceptance_unconfirmed');
    expect((await one.run('goal close')).exit).toBe(3);
    const { gates } = await repo.ok('gate list');
    expect([gates.length, await mode(one)]).toEqual([1, 'user_gate']);
    await repo.ok(`gate answer ${gates[0].id} approve --as-person`);
    expect(await mode(one)).toBe('terminal_audit');
    expect((await one.ok('goal close')).goal.outcome).toBe('achieved');
  });
});
