import { describe, expect, test } from 'vitest';
import {
  addTodo,
  answerGate,
  editTodo,
  noteTodo,
  openGate,
  reopenTodo,
  supersedeTodo,
  withdrawGate,
} from '../../src/index.ts';
import { givenExample, givenGoal } from '../support/rules.js';

describe('an answer', () => {
  test('is one of the choices, and is final', async () => {
    const goal = givenExample();
    const answer = (id, choice) => goal.person.call(answerGate, { id, choice });
    await expect(answer('g', 'approve')).toBeRefused('invalid_answer', { exit: 2 });
    await answer('G', 'code');
    expect(goal.events).toEqual([{ kind: 'gate_answered', goal: 'ship', gate: 'g', choice: 'code' }]);
    await expect(answer('g', 'error_code')).toBeRefused('gate_answered', { exit: 3 });
  });

  test('reaches the next packet with its note', async () => {
    const goal = givenExample();
    await goal.person.call(answerGate, { id: 'g', choice: 'code', note: 'Same as HTTP' });
    await goal.person.call(editTodo, { id: 'c', priority: 0 });
    expect((await goal.agent('one').startTurn()).packet).toMatch(/answered "code"\. Note: Same as HTTP/);
  });
});

describe('Gates', () => {
  test('a Gate must block something, and a user_action blocks nothing', async () => {
    const goal = givenGoal().withTodo('a');
    await expect(goal.person.call(openGate, { question: 'Why?' })).toBeRefused('gate_blocks_nothing');
    goal.withGate('look', { kind: 'user_action', blocks: ['a'] });
    expect(await goal.agent('one').mode()).toBe('bounded_delivery');
  });

  test('a Gate blocks by scope, agent or Goal', async () => {
    const goal = givenGoal()
      .withTodo('a', { scopes: ['api'] })
      .withTodo('b');
    const [one, two] = [goal.agent('one'), goal.agent('two')];
    const modes = async () => [await one.mode(), await two.mode()];
    expect(await modes()).toEqual(['bounded_delivery', 'bounded_delivery']);
    goal.withGate('name', { scope: 'API' });
    expect(goal.states()).toEqual({ a: 'blocked', b: 'ready' });
    goal.withGate('stay', { blocks_lane: 'one' });
    expect(await modes()).toEqual(['user_gate', 'scoped_user_gate_fallback']);
    goal.withGate('too', { blocks_lane: 'two' });
    expect(goal.status().next_actor.kind).toBe('user');
    await goal.person.call(withdrawGate, { id: 'too' });
    goal.withGate('stop', { blocks_goal: true });
    expect(await modes()).toEqual(['user_gate', 'user_gate']);
  });

  test('a Gate opened in mid-turn stops its holder from completing or resuming, and keeps its notes', async () => {
    const goal = givenGoal().withTodo('z', { priority: 0, defer_until: 'at:2999-01-01' }).withTodo('a');
    const [one, two] = [goal.agent('one'), goal.agent('two')];
    await one.startTurn();
    await one.call(noteTodo, { id: 'a', text: 'Tried the simple way' });
    goal.withGate('q', { blocks: ['a'] });

    await expect(one.finishTurn({ done: true })).toBeRefused('gate_blocked');
    await expect(one.complete('a')).toBeRefused('gate_blocked');
    await expect(one.claim('a')).toBeRefused('gate_blocked');
    for (const resume of [false, true])
      expect(await one.startTurn({ resume })).toMatchObject({ should_run: false, mode: 'user_gate' });
    const { todo, spent } = await one.finishTurn({ summary: 'Stopped for the Gate' });
    expect([todo.claim, spent]).toEqual([undefined, 0]);
    expect(todo.notes.map(({ text }) => text)).toEqual(['Tried the simple way', 'Stopped for the Gate']);

    await goal.person.call(answerGate, { id: 'q', choice: 'approve' });
    await goal.person.call(reopenTodo, { id: 'z' });
    expect([(await one.decision()).todo.id, (await two.decision()).todo.id]).toEqual(['a', 'z']);
  });

  test('rejected work calls a replan, and stays blocked until a later Gate on it is approved', async () => {
    const goal = givenExample().withGate('early', { blocks: ['c'] });
    const one = goal.agent('one');
    await goal.person.call(answerGate, { id: 'g', choice: 'reject', note: 'Neither name' });
    await goal.person.call(answerGate, { id: 'early', choice: 'approve' });
    expect(await one.startTurn()).toMatchObject({
      mode: 'autonomous_replan',
      packet: expect.stringContaining('Neither name'),
    });
    await one.call(addTodo, { id: 'c2', title: 'Rename' });
    await one.call(supersedeTodo, { id: 'c', by: 'c2' });
    await one.finishTurn();
    expect(goal.states().c2).toBe('blocked');

    const asked = goal.gates().filter(({ status }) => status === 'open');
    expect(asked).toMatchObject([{ blocks: ['c2'], origin: { kind: 'rejected' } }]);
    await goal.person.call(answerGate, { id: asked[0].id, choice: 'proceed' });
    expect(goal.states().c2).toBe('ready');
  });

  test('silence never approves, and waiting writes nothing', async () => {
    const goal = givenExample();
    const one = goal.agent('one');
    await one.takeTurn();
    await one.takeTurn();
    const { commits } = goal;
    const sleeps = [];
    for (const silence of [undefined, '1h', '3h', '365d']) {
      if (silence) goal.wait(silence);
      const decision = await one.startTurn();
      expect(decision).toMatchObject({
        should_run: false,
        mode: 'user_gate',
        next_actor: { kind: 'user', who: 'maintainer' },
      });
      expect(decision.waiting_on).toMatchObject([{ kind: 'gate', id: 'g', delivery: { status: 'undelivered' } }]);
      sleeps.push(decision.scheduler.wake_after_s);
    }
    expect(sleeps).toEqual([60, 900, 3600, 3600]);
    expect(goal.commits).toBe(commits);
  });
});
