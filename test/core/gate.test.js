import { describe, expect, test } from 'vitest';
import { project } from '../support/world.js';

describe('Gates', () => {
  test('an answer is one of the choices, is final, and reaches the next packet with its note', async () => {
    const { repo } = await project();
    const one = await repo.lane('one');
    expect(await repo.run('gate answer g approve --as-person')).toMatchObject({
      exit: 2,
      error: { code: 'invalid_answer' },
    });
    await repo.ok('gate answer G code --note "Same as HTTP" --as-person');
    expect(await repo.run('gate answer g error_code --as-person')).toMatchObject({
      exit: 3,
      error: { code: 'gate_answered' },
    });
    await repo.ok('todo edit c --priority 0');
    expect((await one.ok('turn start')).packet).toMatch(/answered "code"\. Note: Same as HTTP/);
  });

  test('a Gate blocks by id, scope, lane or Goal; a user_action blocks nothing', async () => {
    const { repo } = await project({
      plan: {
        goal: { id: 'g1', objective: 'x' },
        todos: [
          { id: 'a', title: 'A', scopes: ['api'] },
          { id: 'b', title: 'B' },
        ],
      },
    });
    const [one, two] = [await repo.lane('one'), await repo.lane('two')];
    const modes = async () => Promise.all([one, two].map(async (lane) => (await lane.ok('quota should-run')).mode));
    expect((await repo.run('gate open Why?')).error.code).toBe('gate_blocks_nothing');
    await repo.ok('gate open Look --kind user_action --blocks a');
    expect(await modes()).toEqual(['bounded_delivery', 'bounded_delivery']);
    await repo.ok('gate open Name? --scope API');
    expect(await repo.states()).toEqual({ a: 'blocked', b: 'ready' });
    await repo.ok('gate open Stay? --blocks-lane one');
    expect(await modes()).toEqual(['user_gate', 'scoped_user_gate_fallback']);
    await repo.ok('gate open Too? --id too --blocks-lane two');
    expect((await repo.ok('status')).goals[0].next_actor.kind).toBe('user');
    await repo.ok('gate withdraw too --as-person');
    await repo.ok('gate open Stop? --blocks-goal');
    expect(await modes()).toEqual(['user_gate', 'user_gate']);
  });

  test('a Gate opened in mid-turn stops its holder from completing or resuming, and keeps its notes', async () => {
    const { repo } = await project({
      plan: {
        goal: { id: 'g1', objective: 'x' },
        todos: [
          { id: 'z', title: 'Z', priority: 0, defer_until: 'at:2999-01-01' },
          { id: 'a', title: 'A' },
        ],
      },
    });
    const [one, two] = [await repo.lane('one'), await repo.lane('two')];
    await one.ok('turn start');
    await one.ok('todo note a "Tried the simple way"');
    await repo.ok('gate open Wait? --id q --blocks a');
    for (const line of ['turn finish --summary x --done', 'todo done a --summary x', 'todo claim a'])
      expect((await one.run(line)).error.code).toBe('gate_blocked');
    for (const line of ['turn start', 'turn start --resume'])
      expect(await one.run(line)).toMatchObject({ exit: 10, mode: 'user_gate' });
    const { todo, spent } = await one.ok('turn finish --summary "Stopped for the Gate"');
    expect([todo.claim, spent, todo.notes.map(({ text }) => text)]).toEqual([
      undefined,
      0,
      ['Tried the simple way', 'Stopped for the Gate'],
    ]);

    await repo.ok('gate answer q approve --as-person');
    await repo.ok('todo reopen z');
    expect([(await one.ok('quota should-run')).todo.id, (await two.ok('quota should-run')).todo.id]).toEqual([
      'a',
      'z',
    ]);
  });

  test('rejected work calls a replan, and stays blocked until a later Gate on it is approved', async () => {
    const { repo } = await project();
    const one = await repo.lane('one');
    await repo.ok('gate open Earlier? --id early --blocks c');
    await repo.ok('gate answer g reject --note "Neither name" --as-person');
    await repo.ok('gate answer early approve --as-person');
    const replan = await one.ok('turn start');
    expect([replan.mode, replan.packet]).toEqual(['autonomous_replan', expect.stringContaining('Neither name')]);
    await one.ok('todo add Rename --id c2');
    await one.ok('todo supersede c --by c2');
    await one.ok('turn finish --summary Replanned');
    expect((await repo.states()).c2).toBe('blocked');

    const asked = (await repo.ok('gate list')).gates.filter(({ status }) => status === 'open');
    expect(asked).toMatchObject([{ blocks: ['c2'], origin: { kind: 'rejected' } }]);
    await repo.ok(`gate answer ${asked[0].id} proceed --as-person`);
    expect((await repo.states()).c2).toBe('ready');
  });

  test('silence never approves, and waiting writes nothing', async () => {
    const { repo, world } = await project();
    const one = await repo.lane('one');
    await one.turn();
    await one.turn();
    const head = repo.git('rev-parse loopx/state');
    const sleeps = [];
    for (const hours of [0, 1, 3, 24 * 365]) {
      world.advance({ hours });
      const decision = await one.run('turn start');
      expect(decision).toMatchObject({ exit: 10, mode: 'user_gate', next_actor: { kind: 'user', who: 'maintainer' } });
      expect(decision.waiting_on).toMatchObject([{ kind: 'gate', id: 'g', delivery: { status: 'undelivered' } }]);
      sleeps.push(decision.scheduler.wake_after_s);
    }
    expect(sleeps).toEqual([60, 900, 3600, 3600]);
    expect(repo.git('rev-parse loopx/state')).toBe(head);
  });
});
