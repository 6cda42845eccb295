import { describe, expect, test } from 'vitest';
import {
  addTodo,
  answerGate,
  deferTodo,
  dropTodo,
  editTodo,
  handOffTodo,
  listTodos,
  noteTodo,
  releaseTodo,
  renewTodo,
  reopenTodo,
  showTodo,
  supersedeTodo,
  takeOverTodo,
} from '../../src/index.ts';
import { givenExample, givenGoal } from '../support/rules.js';

describe('claims', () => {
  test('a claim has one holder', async () => {
    const goal = givenExample();
    const [one, two] = [goal.agent('one'), goal.agent('two')];
    await one.claim('A');
    expect(goal.events).toMatchObject([{ kind: 'todo_claimed', todo: 'a', agent: 'one' }]);
    for (const act of [
      () => two.claim('a'),
      () => two.call(renewTodo, { id: 'a' }),
      () => two.call(releaseTodo, { id: 'a' }),
      () => two.complete('a'),
      () => two.call(deferTodo, { id: 'a', until: 'at:2999-01-01' }),
      () => two.call(takeOverTodo, { id: 'a', reason: 'x' }),
    ])
      await expect(act()).toBeRefused('claim_held', { message: expect.stringContaining('held by "one"') });
  });

  test('a claim moves only with a higher epoch, and each move leaves a note', async () => {
    const goal = givenExample();
    const [one, two] = [goal.agent('one'), goal.agent('two')];
    const moves = [await one.claim('a')];
    moves.push(await one.call(handOffTodo, { id: 'a', to: 'two', note: 'Half done' }));
    moves.push(await one.call(takeOverTodo, { id: 'a', reason: 'Urgent', force: true }));
    goal.wait('46m');
    moves.push(await two.call(takeOverTodo, { id: 'a', reason: 'Gone' }));
    const { todo } = await two.call(releaseTodo, { id: 'a' });
    expect(moves.map((move) => move.todo.claim.epoch)).toEqual([1, 2, 3, 4]);
    expect(todo).toMatchObject({ state: 'ready', epoch: 5 });
    expect(todo.notes.map(({ text }) => text)).toEqual([
      'Handed to two: Half done',
      'Taken over from two: Urgent',
      'Taken over from one: Gone',
    ]);
  });

  test.each([
    ['b', 'dependency_open'],
    ['c', 'gate_blocked'],
    ['d', 'todo_not_open'],
  ])('what cannot run cannot be claimed or completed, by anyone: %s is %s', async (id, code) => {
    const goal = givenExample();
    await expect(goal.agent('one').claim(id)).toBeRefused(code);
    await expect(goal.person.complete(id)).toBeRefused(code);
  });

  test('overlapping write scopes take turns, and capabilities choose the agent', async () => {
    const goal = givenGoal()
      .withTodo('a', { write_scope: ['src/**'] })
      .withTodo('b', { write_scope: ['src/cli'] })
      .withTodo('c', { capabilities: ['gpu'] })
      .withTodo('d', { write_scope: ['srcs/'] });
    const agents = [
      goal.agent('one'),
      goal.agent('two'),
      goal.agent('three'),
      goal.agent('four', { capabilities: ['GPU'] }),
    ];
    const started = [];
    for (const agent of agents) started.push(await agent.startTurn());
    expect(started.map(({ todo, mode }) => todo?.id ?? mode)).toEqual(['a', 'd', 'agent_scope_wait', 'c']);
  });
});

describe('the life of a Todo', () => {
  test('the same title twice, and again after superseding, makes three Todos', async () => {
    const goal = givenGoal();
    const add = async () => (await goal.person.call(addTodo, { title: 'Fix the build' })).todo.id;
    const [first, second] = [await add(), await add()];
    await goal.person.call(supersedeTodo, { id: first, by: second });
    const third = await add();
    expect(goal.states()).toEqual({ [first]: 'superseded', [second]: 'ready', [third]: 'ready' });
    await expect(goal.person.call(addTodo, { id: first, title: 'Again' })).toBeRefused('id_taken');
    await expect(goal.person.call(showTodo, { id: third.slice(0, -1) })).toBeRefused('unknown_todo');
  });

  test('a successor inherits duties and whatever waited', async () => {
    const goal = givenGoal()
      .withTodo('a', { checks: ['test'], write_scope: ['src'], effects: ['release:v1'] })
      .withTodo('b', { depends_on: ['a'] })
      .withTodo('c', { defer_until: 'todo_done:a' })
      .withTodo('z')
      .withGate('q', { blocks: ['a'] });
    await goal.person.call(supersedeTodo, { id: 'a', by: 'z' });
    expect(goal.todo('z')).toMatchObject({
      state: 'blocked',
      gates: ['q'],
      checks: ['test'],
      write_scope: ['src'],
      effects: [{ condition: 'release:v1' }],
    });
    expect(goal.todo('b').depends_on).toEqual(['z']);
    expect(goal.todo('c').defer_until).toBe('todo_done:z');
    expect(goal.withTodo('late', { depends_on: ['a'] }).todo('late').depends_on).toEqual(['z']);
  });

  test('dropping work asks about what waited for it, and never passes for doing it', async () => {
    const goal = givenGoal()
      .withTodo('a')
      .withTodo('b', { depends_on: ['a'] })
      .withTodo('c', { defer_until: 'todo_done:a' });
    await goal.person.call(dropTodo, { id: 'a' });
    expect(goal.events.map(({ kind }) => kind)).toEqual(['todo_dropped', 'gate_opened', 'gate_opened']);
    const gates = goal.gates();
    expect(goal.states()).toEqual({ a: 'dropped', b: 'blocked', c: 'deferred' });
    expect(gates.map(({ blocks, options }) => [blocks, options])).toEqual([
      [['b'], ['proceed', 'drop']],
      [['c'], ['wait', 'drop']],
    ]);
    await goal.person.call(answerGate, { id: gates[0].id, choice: 'proceed' });
    await goal.person.call(answerGate, { id: gates[1].id, choice: 'drop' });
    expect(goal.states()).toEqual({ a: 'dropped', b: 'ready', c: 'dropped' });
  });

  test('reopening blocks what depends on it again, and keeps the old summary', async () => {
    const goal = givenExample();
    expect((await goal.caller().complete('a', { summary: 'First try' })).todo.self_reported).toBe(true);
    expect((await goal.caller().call(reopenTodo, { id: 'a' })).todo.notes[0].text).toContain('First try');
    expect(goal.states()).toMatchObject({ a: 'ready', b: 'blocked' });
  });

  test.each([
    ['a dependency', editTodo, { depends_on: ['c'] }],
    ['a deferral', deferTodo, { until: 'todo_done:c' }],
    ['the Todo itself', editTodo, { depends_on: ['a'] }],
    ['a successor', supersedeTodo, { by: 'c' }],
    ['an effect', editTodo, { effects: ['todo_done:b'] }],
  ])('a cycle through %s is refused with its path', async (_, useCase, input) => {
    const goal = givenGoal()
      .withTodo('a')
      .withTodo('b', { depends_on: ['a'] })
      .withTodo('c', { depends_on: ['b'] });
    await expect(goal.person.call(useCase, { id: 'a', ...input })).toBeRefused('dependency_cycle', {
      exit: 3,
      message: expect.stringMatching(/(\w) -> (\w -> )*\1\./),
    });
  });

  test('a cycle through an effect is seen after its Todo was superseded', async () => {
    const goal = givenGoal()
      .withTodo('b')
      .withTodo('a', { effects: ['todo_done:b'] })
      .withTodo('c', { depends_on: ['a'] });
    await expect(goal.person.call(supersedeTodo, { id: 'b', by: 'c' })).toBeRefused('dependency_cycle');
  });

  test('the list filters by state, label and text', async () => {
    const goal = givenGoal()
      .withTodo('a', { labels: ['UI'] })
      .withTodo('b', { priority: 0 })
      .withTodo('c', { depends_on: ['a'] })
      .withTodo('d');
    await goal.person.complete('d');
    await goal.person.call(noteTodo, { id: 'c', text: 'Mind the Cache' });
    const ids = async (filter) => (await goal.person.call(listTodos, filter)).todos.map(({ id }) => id).join('');
    expect([
      await ids({}),
      await ids({ all: true }),
      await ids({ state: ['Ready'] }),
      await ids({ state: ['done'] }),
      await ids({ labels: ['ui'] }),
      await ids({ grep: 'cache' }),
    ]).toEqual(['bac', 'bacd', 'ba', 'd', 'a', 'c']);
  });
});
