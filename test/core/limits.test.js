import { describe, expect, test } from 'vitest';
import { parseAnswer } from '../../src/cli/run/lines.ts';
import { applyRunSettings } from '../../src/core/landing/prepare.ts';
import { countFailedAudit } from '../../src/core/limits/questions.ts';
import { activeLimits, recordUsageLimit } from '../../src/core/limits/usage-limit.ts';
import { addTodo } from '../../src/core/todo/edit.ts';
import { failTurn, ownTurn } from '../../src/core/turn/finish.ts';
import { freeAbandonedTurns } from '../../src/core/turn/job.ts';
import { givenServedGoal } from '../support/served.js';

const LIMIT = { code: 'usage_limit', message: 'The usage limit is reached.' };

describe('a usage limit', () => {
  const hit = (goal, retryAt) => goal.runner((tx, g) => recordUsageLimit(tx, g, 'claude', retryAt));
  const minutesLeft = (goal, name = 'claude') =>
    goal.look((tx, g) =>
      activeLimits(g, tx.now, name).map(({ until }) => (Date.parse(until) - goal.machine.time) / 6e4),
    );

  test('holds only that agent until the stated reset, and is no question', () => {
    const goal = givenServedGoal();
    hit(goal, '2030-01-01T03:00:00Z');
    expect([minutesLeft(goal), minutesLeft(goal, 'codex'), goal.gates()]).toEqual([[180], [], []]);
    expect(goal.status().waiting_on).toContainEqual(
      expect.objectContaining({ kind: 'time', id: 'usage-limit-claude' }),
    );
  });

  test('with no reset is a pause that doubles, up to an hour', () => {
    const goal = givenServedGoal();
    const pauses = Array.from({ length: 9 }, () => {
      hit(goal);
      const [minutes] = minutesLeft(goal);
      goal.wait(`${minutes}m`);
      return minutes;
    });
    expect(pauses).toEqual([1, 1, 2, 4, 8, 16, 32, 60, 60]);
  });

  test('is never longer than eight days', () => {
    const goal = givenServedGoal();
    hit(goal, '2031-01-01T00:00:00Z');
    expect(minutesLeft(goal)).toEqual([8 * 24 * 60]);
  });
});

describe.each([
  [
    'meets a usage limit',
    (_, write) => write((tx, g, id) => failTurn(tx, g, ownTurn(tx, g, [id]), LIMIT, { excused: true })),
  ],
  ['is killed', (_, write) => write((tx, g) => freeAbandonedTurns(tx, g, () => true))],
  ['is lost with its machine', (goal) => goal.wait('2h')],
])('when a planner has added one Todo and %s', (_, cutShort) => {
  function givenHalfPlan() {
    const goal = givenServedGoal({ todos: [] });
    const { agent, turn } = goal.start();
    const write = (change) =>
      goal.machine.commit({ kind: 'agent', id: agent.id }, (tx) => change(tx, tx.state.goals.get(goal.id), turn.id));
    write((tx, g) => addTodo(tx, g, { id: 'a', title: 'A' }));
    cutShort(goal, write);
    return goal;
  }

  test('the plan is taken up again', () => {
    const { turn } = givenHalfPlan().start();
    expect(turn).toMatchObject({ kind: 'replan', reason: 'the last turn that planned was cut short' });
  });

  test('the next planner may find the plan whole, and nobody is asked', () => {
    const goal = givenHalfPlan();
    goal.takeTurn();
    expect(goal.questions()).toEqual([]);
    expect(goal.start().turn).toMatchObject({ kind: 'todo', todo: 'a' });
  });
});

describe('the budget', () => {
  const usage = (goal) => goal.look((_, g) => g.progress.usage);

  test('stops new turns once it is spent, and an approval raises it', async () => {
    const goal = givenServedGoal({ todos: ['a', 'b'], budget_usd: 2 });
    goal.takeTurn({ usage: { cost_usd: 2.5 } });
    expect(goal.start()).toBeUndefined();
    expect(goal.questions()).toEqual([expect.stringContaining('Approve to raise it to $5.00')]);
    await goal.answer('approve');
    expect(goal.start().turn.todo).toBe('b');
  });

  test('that is spent before there is a plan is asked about once, and an approval lets the planner go on', async () => {
    const goal = givenServedGoal({ todos: [], budget_usd: 2 });
    const { agent, turn } = goal.start();
    goal.machine.commit({ kind: 'agent', id: agent.id }, (tx) => {
      const g = tx.state.goals.get(goal.id);
      return failTurn(
        tx,
        g,
        ownTurn(tx, g, [turn.id]),
        { code: 'agent_failed', message: 'It crashed.' },
        { usage: { cost_usd: 2 } },
      );
    });
    expect(goal.start()).toBeUndefined();
    expect(goal.gates()).toMatchObject([{ status: 'open', question: expect.stringContaining('raise it to $4.00') }]);
    expect(goal.status().next_actor.kind).toBe('user');
    await goal.answer('approve');
    expect(goal.start().turn.kind).toBe('replan');
  });

  test('stays raised when the same command is given again, and takes any other amount', async () => {
    const goal = givenServedGoal({ todos: ['a', 'b'], budget_usd: 2 });
    goal.takeTurn({ usage: { cost_usd: 2.5 } });
    await goal.answer('approve');
    const budgetAfter = (budget_usd) => {
      goal.runner((tx, g) => applyRunSettings(tx, g, { jobs: 1, checks: [], budget_usd }));
      return goal.look((_, g) => g.goal.budget_usd);
    };
    expect([budgetAfter(2), budgetAfter(4)]).toEqual([5, 4]);
  });

  test('charges a crash what a turn has cost so far, and does not take it for an agent that reports no cost', () => {
    const goal = givenServedGoal({ todos: ['a', 'b', 'c'], budget_usd: 20 });
    goal.takeTurn({ usage: { cost_usd: 2 } });
    goal.takeTurn({ done: false, usage: { failed: true } });
    expect([usage(goal), goal.questions()]).toEqual([{ turns: 2, cost_usd: 4, estimated_usd: 2 }, []]);
  });

  test('does not take a crash on the first turn for an agent that reports no cost', () => {
    const goal = givenServedGoal({ todos: ['a', 'b', 'c'], budget_usd: 20 });
    goal.takeTurn({ done: false, usage: { failed: true } });
    expect(goal.questions()).toEqual([]);
    goal.takeTurn({ usage: {} });
    expect(goal.questions()).toHaveLength(1);
  });

  test('is never promised twice to open turns', () => {
    const goal = givenServedGoal({ todos: ['a', 'b', 'c'], budget_usd: 4, jobs: 3 });
    expect([2, 1, 0].map((idle) => goal.start(idle).turn.reserved_usd)).toEqual([1, 1, 1]);
  });

  test('charges a killed turn its share, as an estimate', () => {
    const goal = givenServedGoal({ budget_usd: 4 });
    goal.start();
    goal.runner((tx, g) => freeAbandonedTurns(tx, g, () => true));
    expect(usage(goal)).toMatchObject({ cost_usd: 2, estimated_usd: 2, turns: 1 });
    expect(goal.states()).toEqual({ a: 'ready' });
  });

  test('cannot stop an agent that reports no cost, so a person is asked once', async () => {
    const goal = givenServedGoal({ todos: ['a', 'b', 'c'], budget_usd: 4 });
    goal.takeTurn({ usage: {} });
    expect(usage(goal).cost_usd).toBeUndefined();
    expect(goal.questions()).toEqual([expect.stringContaining('reports no cost')]);
    await goal.answer('approve');
    goal.takeTurn({ usage: {} });
    expect(goal.questions()).toEqual([]);
  });
});

describe('work that does not end', () => {
  test('a Todo that has had max_turns is a question, and an approval gives it as many again', async () => {
    const goal = givenServedGoal({ config: { max_turns: 2 } });
    for (let round = 0; round < 2; round++) {
      goal.takeTurn({ done: false });
      expect(goal.questions()).toEqual([]);
      goal.takeTurn({ done: false });
      expect(goal.questions()).toEqual([expect.stringContaining('has had 2 turns')]);
      await goal.answer('approve');
    }
  });

  test('the second failed audit is a question', () => {
    const goal = givenServedGoal();
    const fail = () => goal.runner((tx, g) => countFailedAudit(tx, g, 'No docs') ?? tx.emit(g, 'audit_failed', {}));
    fail();
    expect(goal.questions()).toEqual([]);
    fail();
    expect(goal.questions()).toEqual([expect.stringContaining('failed 2 times: No docs')]);
  });

  test('a replan that a rejection calls for is work too, and so is missed when no runner comes', async () => {
    const goal = givenServedGoal().withGate('g', { blocks_goal: true });
    await goal.answer('reject');
    goal.wait('1h');
    expect(goal.status().waiting_on.map(({ kind }) => kind)).toContain('runner');
  });

  test('ready work waits for a person once it has had no runner for an hour', () => {
    const goal = givenServedGoal();
    const waits = () => goal.status().waiting_on.filter(({ kind }) => kind === 'runner');
    goal.wait('59m');
    expect(waits()).toEqual([]);
    goal.wait('1m');
    expect(waits()).toEqual([expect.objectContaining({ delivery: { status: 'undelivered' } })]);
  });
});

test.each([
  ['2', { choice: 'no way' }],
  ['NO WAY, really', { choice: 'no way', note: 'really' }],
  ['1.5', undefined],
  ['no way  it is late', { choice: 'no way', note: 'it is late' }],
  ['no it is late', { choice: 'no', note: 'it is late' }],
  ['3', undefined],
  ['', undefined],
])('the answer "%s" on a terminal', (typed, answer) => {
  expect(parseAnswer(typed, ['no', 'no way'])).toEqual(answer);
});
