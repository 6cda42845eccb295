// The other files here test rules in memory. These tests show that flags reach them, with the right exit codes.
import { describe, expect, test } from 'vitest';
import { main } from '../../src/cli/main.ts';
import { project, world } from '../support/world.js';
import { ACTS, PLAN } from './persons-acts.js';

const gate = (code, action) => ({ exit: 3, ok: false, error: { code, action } });
const SECOND = { goal: { id: 'other', objective: 'Something else' } };

describe('flags reach the rules', () => {
  test('of claims and turns', async () => {
    const { repo, world } = await project();
    const [one, two] = [await repo.lane('one'), await repo.lane('two', '--capability GPU')];
    await one.ok('todo claim A');
    await one.ok('todo renew a');
    await one.ok('todo handoff a --to two --note "Half done"');
    expect(await one.run('todo takeover a --reason Urgent')).toMatchObject({ exit: 3, error: { code: 'claim_held' } });
    await one.ok('todo takeover a --reason Urgent --force');
    expect((await one.ok('todo release a')).todo.notes.map(({ text }) => text)).toEqual([
      'Handed to two: Half done',
      'Taken over from two: Urgent',
    ]);

    expect((await one.turn({}, '--done --strict')).error.code).toBe('no_checks');
    expect(await two.run('turn start')).toMatchObject({ exit: 10, should_run: false });
    expect((await two.run('quota should-run --exit-code')).exit).toBe(10);
    repo.git('worktree add -q --detach ../second');
    const there = world.at('second').with({ LOOPX_AGENT_ID: 'one' });
    expect((await there.run('turn start')).error.code).toBe('turn_open');
    const { epoch } = (await repo.ok('todo show a')).todo.claim;
    expect((await there.ok('turn start --resume')).todo.claim.epoch).toBe(epoch + 1);
    world.advance({ minutes: 46 });
    expect((await repo.text('status')).out).toContain('"one" went silent on "a"');
    await repo.ok('start-goal --host-surface shell --thread-id t2 --agent-id one');
    expect((await repo.ok('agent list')).agents[1].capabilities).toEqual(['gpu']);
  });

  test('of Todos and Gates', async () => {
    const { repo } = await project();
    await repo.lane('one');
    await repo.ok('todo add Late --id e --depends-on a --label UI --priority 0');
    await repo.ok('todo note b "Mind the Cache"');
    await repo.ok('todo done a --summary "First try"');
    const ids = async (flags) => (await repo.ok('todo list', flags)).todos.map(({ id }) => id).join('');
    expect([await ids('--state done'), await ids('--label ui'), await ids('--grep cache')]).toEqual(['a', 'e', 'b']);
    await repo.ok('todo reopen a');
    await repo.ok('todo defer b --until at:2999-01-01');
    await repo.ok('todo supersede c --by e');
    expect(await repo.states()).toEqual({ a: 'ready', b: 'deferred', c: 'superseded', d: 'deferred', e: 'blocked' });
    expect((await repo.ok('gate open Look --kind user_action --scope API --blocks-lane one')).gate).toMatchObject({
      kind: 'user_action',
      scope: 'API',
      blocks_lane: 'one',
    });
    expect((await repo.ok('gate open Stop? --blocks-goal')).gate.blocks_goal).toBe(true);
    expect((await repo.ok('gate answer G code --note Same --as-person')).gate.answer.note).toBe('Same');
  });

  test("of a person's acts, each of which suggests --as-person", async () => {
    const { repo } = await project({ plan: PLAN });
    for (const [line] of ACTS) {
      const { exit, error } = await repo.run(line);
      expect([exit, error?.code, error?.next[0]], line).toEqual([
        3,
        'confirmation_required',
        expect.stringMatching(/--as-person$/),
      ]);
    }
    await repo.ok('goal close --abandon --as-person');
    expect((await repo.ok('log')).entries[0]).toMatchObject({
      as_person: true,
      actor: { kind: 'person', id: 'maintainer' },
    });
  });

  test("a work tree's binding does not lock the person out, and a terminal can confirm", async () => {
    const { repo } = await project();
    await repo.ok('start-goal --host-surface shell --agent-id one --bind-worktree');
    const atTerminal = (yes) =>
      main(['gate', 'answer', 'g', 'CODE'], {
        cwd: repo.dir,
        env: repo.env,
        out() {},
        err() {},
        terminal: false,
        confirm: async () => yes,
      });
    expect((await repo.run('gate answer g code')).error.code).toBe('confirmation_required');
    expect(await atTerminal(false)).toBe(3);
    expect(await atTerminal(true)).toBe(0);
    expect((await repo.ok('gate show g')).gate.answer).toMatchObject({ choice: 'code', by: 'maintainer', via: 'cli' });
  });
});

describe('the start contract', () => {
  test('each of the four gates is read-only, and its listed command leads on', async () => {
    const { repo } = await project();
    await repo.ok('goal apply', repo.plan(SECOND));
    const head = repo.git('rev-parse loopx/state');
    const follow = (result, pattern) =>
      repo.run(result.error.next.find((line) => pattern.test(line)).replace('loopx ', ''));

    const goal = await repo.run('start-goal');
    expect(goal).toMatchObject(gate('goal_selection_gate', 'select_goal'));
    const host = await follow(goal, /ship/);
    expect(host).toMatchObject(gate('host_selection_gate', 'select_host_surface'));
    const fresh = await follow(host, /surface shell/);
    expect(fresh).toMatchObject(gate('fresh_agent_registration_required', 'register_fresh_agent'));
    expect(repo.git('rev-parse loopx/state')).toBe(head);

    expect(await follow(fresh, /NAME/)).toMatchObject({ exit: 0, agent_id: 'name', goal_id: 'ship' });
    const lane = await follow(host, /surface shell/);
    expect(lane).toMatchObject(gate('thread_binding_selection_required', 'select_agent_identity'));
    expect(await follow(lane, /agent-id name/)).toMatchObject({ exit: 0, changed: false });
  });

  test('one complete line starts everything, and an incomplete one creates nothing', async () => {
    const repo = world().repo();
    const line = 'start-goal --goal-id json --objective "Add JSON" --host-surface shell';
    expect((await repo.run(line)).error.code).toBe('fresh_agent_registration_required');
    expect(repo.git('for-each-ref')).toBe('');
    expect((await repo.ok(line, '--agent-id A1')).decision.mode).toBe('autonomous_replan');
    expect((await repo.ok(line, '--agent-id a1')).changed).toBe(false);
  });

  test('a bound work tree needs no flags, and stays clean', async () => {
    const { repo } = await project();
    await repo.ok('goal apply', repo.plan(SECOND));
    await repo.ok('start-goal --goal-id ship --host-surface shell --agent-id one --bind-worktree');
    expect((await repo.ok('turn start')).todo.claim.agent_id).toBe('one');
    expect(repo.git('status --porcelain')).toBe('');
  });
});

test('a bad record blocks its own Goal alone, and names file, line and commit', async () => {
  const { repo, world } = await project({ remote: true });
  await repo.lane('one');
  await repo.ok(
    'goal apply',
    repo.plan({ goal: { id: 'g1', objective: 'Ship' }, todos: [{ id: 'a', title: 'Work' }] }),
  );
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

test('a flag has only the name that its help shows', async () => {
  const { repo } = await project();
  expect(await repo.run('todo add Docs --labels small')).toMatchObject({
    exit: 2,
    error: { code: 'usage', message: expect.stringContaining('Did you mean --label?') },
  });
});
