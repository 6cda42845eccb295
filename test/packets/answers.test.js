import { describe, expect, test } from 'vitest';
import { answerGate } from '../../src/app/gate/gate.ts';
import { addTodo, supersedeTodo } from '../../src/app/todo/todo.ts';
import { givenGoal } from '../support/rules.js';

const answer = (goal, choice, more) => goal.person.call(answerGate, { id: 'g', choice, ...more });
const openGates = (goal) => goal.gates().filter(({ status }) => status === 'open');

describe('correcting an answer', () => {
  const givenNamed = () =>
    givenGoal()
      .withTodo('a')
      .withTodo('b', { depends_on: ['a'] })
      .withTodo('apart', { priority: 4 })
      .withGate('g', { options: ['snake', 'camel'], blocks: ['a'] });

  test('the old answer stays on record, and work that rested on it is named and reopened', async () => {
    const goal = givenNamed();
    const one = goal.agent('one');
    await answer(goal, 'snake', { note: 'Like the database' });
    for (const _ of ['a', 'b', 'apart']) await one.takeTurn({ changed: true });
    await expect(one.closeGoal()).toBeRefused('acceptance_unconfirmed');
    await expect(answer(goal, 'camel')).toBeRefused('gate_answered');

    const { gate, revisit } = await answer(goal, 'camel', { replace: true, note: 'Like the API' });
    expect(gate).toMatchObject({ answer: { choice: 'camel' }, replaced: [{ choice: 'snake' }] });
    expect([revisit, openGates(goal)]).toEqual([['a', 'b'], []]);
    expect(goal.states()).toEqual({ a: 'ready', b: 'done', apart: 'done' });
    const { packet } = await one.startTurn();
    expect(packet).toMatch(/answered "camel"\. Note: Like the API.*"b" built on it/s);
    expect(packet).not.toMatch(/snake|database/);
  });

  test('a turn that began with the old answer cannot complete', async () => {
    const goal = givenNamed();
    const one = goal.agent('one');
    await answer(goal, 'snake');
    await one.startTurn();
    await answer(goal, 'camel', { replace: true });
    await expect(one.finishTurn({ done: true })).toBeRefused('stale_epoch');
    expect((await one.startTurn()).packet).toContain('answered "camel"');
  });

  test("it is a person's act, needs a valid choice, and the same answer again changes nothing", async () => {
    const goal = givenNamed();
    await answer(goal, 'snake');
    const input = { id: 'g', choice: 'camel', replace: true };
    await expect(goal.agent('one').call(answerGate, input)).toBeRefused('person_required');
    await expect(answer(goal, 'kebab', { replace: true })).toBeRefused('invalid_answer');
    expect(await answer(goal, 'SNAKE', { replace: true })).toMatchObject({ changed: false, revisit: [] });
  });

  test('a rejection is taken back with its replan, and an approval with its work', async () => {
    const goal = givenNamed();
    const one = goal.agent('one');
    await answer(goal, 'reject');
    await answer(goal, 'snake', { replace: true });
    expect(await one.takeTurn({ changed: true })).toMatchObject({ outcome: 'done', todo: { id: 'a' } });
    await answer(goal, 'reject', { replace: true });
    expect([goal.states().a, await one.mode()]).toEqual(['blocked', 'autonomous_replan']);
    expect(goal.gates()[0].replaced.map(({ choice }) => choice)).toEqual(['reject', 'snake']);
  });

  test('an answer about the whole Goal calls a replan that names the work done since', async () => {
    const goal = givenGoal()
      .withTodo('a')
      .withGate('g', { blocks_goal: true, options: ['x', 'y'] });
    const one = goal.agent('one');
    await answer(goal, 'x');
    await one.takeTurn({ changed: true });
    expect((await answer(goal, 'y', { replace: true })).revisit).toEqual(['a']);
    expect((await one.decision()).reason).toMatch(/^Replan: .*corrected.*"a"/);
  });
});

describe('a rejection that says what to do instead', () => {
  const INSTEAD = { note: 'Archive the rows instead' };

  test.each([{ blocks: ['a'] }, { scope: 'data' }, { blocks_goal: true }])(
    'frees the successor with no second question, and reaches later Todos: %j',
    async (target) => {
      const goal = givenGoal()
        .withTodo('a', { scopes: ['data'] })
        .withTodo('apart', { priority: 4 })
        .withGate('g', target);
      const one = goal.agent('one');
      await answer(goal, 'reject', INSTEAD);
      expect((await one.startTurn()).packet).toMatch(/Archive the rows instead.*supersede the old one/s);
      await one.call(addTodo, { id: 'a2', title: 'Archive' });
      await one.call(supersedeTodo, { id: 'a', by: 'a2' });
      await one.finishTurn();
      expect(openGates(goal)).toEqual([]);
      expect(await one.takeTurn()).toMatchObject({ outcome: 'done', todo: { id: 'a2' } });
      expect((await one.startTurn()).packet).toMatch(/work on apart.*Archive the rows instead/s);
    },
  );

  test.each([{ blocks: ['a'] }, { scope: 'data' }])('never frees the rejected Todo itself: %j', async (target) => {
    const goal = givenGoal()
      .withTodo('a', { scopes: ['data'] })
      .withGate('g', target);
    const one = goal.agent('one');
    await answer(goal, 'reject', INSTEAD);
    await one.startTurn();
    await one.call(addTodo, { id: 'a2', title: 'Archive' });
    await one.finishTurn();
    expect(goal.states()).toEqual({ a: 'blocked', a2: 'ready' });
    expect(openGates(goal)).toMatchObject([{ blocks: ['a'], origin: { kind: 'rejected' } }]);
  });
});
