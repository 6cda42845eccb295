import { describe, expect, test } from 'vitest';
import { answerGate } from '../../src/app/gate/gate.ts';
import { pauseGoal, resumeGoal, showGoal } from '../../src/app/goal/goal.ts';
import { addTodo, supersedeTodo } from '../../src/app/todo/todo.ts';
import { putGate } from '../../src/core/gate/open.ts';
import { requestReplan } from '../../src/core/replan.ts';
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

  test('taking a rejection back ends the pause that it caused, and no later one in the same words', async () => {
    const goal = givenGoal().withTodo('a');
    const origin = { kind: 'landing', key: 'x' };
    await goal.person.write((tx, g) => putGate(tx, g, { id: 'g', question: 'Go on?', origin }));
    const statusAfter = async (choice) => {
      await answer(goal, choice, { replace: true });
      return (await goal.person.call(showGoal)).goal.status;
    };
    expect([await statusAfter('reject'), await statusAfter('approve')]).toEqual(['paused', 'active']);
    await statusAfter('reject');
    await goal.person.call(resumeGoal);
    await goal.person.call(pauseGoal, { reason: 'Gate "g" was rejected' });
    expect(await statusAfter('approve')).toBe('paused');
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
  const INSTEAD = { instead: 'Archive the rows' };

  test.each([{ blocks: ['a'] }, { scope: 'data' }, { blocks_goal: true }])(
    'frees the successor with no second question, and reaches later Todos: %j',
    async (target) => {
      const goal = givenGoal()
        .withTodo('a', { scopes: ['data'] })
        .withTodo('apart', { priority: 4 })
        .withGate('g', target);
      const one = goal.agent('one');
      await answer(goal, 'reject', INSTEAD);
      expect((await one.startTurn()).packet).toMatch(/instead: Archive the rows.*supersede the old one/s);
      await one.call(addTodo, { id: 'a2', title: 'Archive' });
      await one.call(supersedeTodo, { id: 'a', by: 'a2' });
      await one.finishTurn();
      expect(openGates(goal)).toEqual([]);
      expect((await one.startTurn()).packet).toMatch(/work on a2.*They want this instead: Archive the rows/s);
      expect(await one.finishTurn({ done: true })).toMatchObject({ outcome: 'done', todo: { id: 'a2' } });
      expect((await one.startTurn()).packet).toMatch(/work on apart.*instead: Archive the rows/s);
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

  const givenGated = () =>
    givenGoal()
      .withTodo('a')
      .withGate('g', { blocks: ['a'] });

  async function replace(agent, old, id) {
    await agent.startTurn();
    await agent.call(addTodo, { id, title: 'Another way' });
    await agent.call(supersedeTodo, { id: old, by: id });
    await agent.finishTurn();
  }

  test('the word "instead" in a note frees nothing, and the question that follows points to the correction', async () => {
    const goal = givenGated();
    const one = goal.agent('one');
    await answer(goal, 'reject', { note: 'No. Stop, and do not try anything else instead.' });
    await replace(one, 'a', 'a2');
    expect(goal.states().a2).toBe('blocked');

    const [{ id }] = openGates(goal);
    await expect(answer(goal, 'reject', { id, ...INSTEAD })).rejects.toMatchObject({
      code: 'invalid_answer',
      next: [expect.stringMatching(/gate answer g reject --instead .* --replace$/)],
    });
    await answer(goal, 'reject', { ...INSTEAD, replace: true });
    await replace(one, 'a2', 'a3');
    expect([goal.states().a3, openGates(goal)]).toEqual(['ready', []]);
  });

  test('corrected to a plain rejection, it blocks the successor that it had freed', async () => {
    const goal = givenGated();
    await answer(goal, 'reject', INSTEAD);
    await replace(goal.agent('one'), 'a', 'a2');
    expect(goal.states().a2).toBe('ready');
    await answer(goal, 'reject', { replace: true });
    expect(goal.states().a2).toBe('blocked');
    expect(goal.gates()[0].replaced).toMatchObject([INSTEAD]);
  });

  test('words that are corrected while an agent plans reach another planning turn', async () => {
    const goal = givenGated();
    const one = goal.agent('one');
    await answer(goal, 'reject', INSTEAD);
    await one.startTurn();
    await one.call(addTodo, { id: 'a2', title: 'Archive' });
    expect(await answer(goal, 'reject', { ...INSTEAD, replace: true })).toMatchObject({ changed: false });
    await answer(goal, 'reject', { instead: 'Export the rows', replace: true });
    await one.finishTurn();
    expect(await one.mode()).toBe('autonomous_replan');
    expect((await one.startTurn()).packet).toContain('instead: Export the rows');
  });

  test('it holds the whole Goal until the replan, however many other causes that has', async () => {
    const goal = givenGoal().withTodo('a').withGate('g', { blocks_goal: true });
    await answer(goal, 'reject', INSTEAD);
    await goal.person.write((tx, g) => requestReplan(tx, g, 'x'.repeat(1000)));
    expect(goal.states()).toEqual({ a: 'blocked' });
  });

  test.each([
    ['approve', 'Archive the rows', {}, /Only a rejection/],
    ['reject', ' \n', {}, /empty/],
    ['reject', 'Archive the rows', { kind: 'landing', key: 'x' }, /only whether to go on/],
  ])('%s with %j is refused, and the Gate stays open: %j', async (choice, instead, origin, message) => {
    const goal = givenGoal().withTodo('a');
    await goal.person.write((tx, g) => putGate(tx, g, { id: 'g', question: 'Go on?', ...(origin.kind && { origin }) }));
    await expect(answer(goal, choice, { instead })).rejects.toMatchObject({
      code: 'invalid_answer',
      message: expect.stringMatching(message),
    });
    expect(openGates(goal)).toHaveLength(1);
  });
});
