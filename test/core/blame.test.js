import { describe, expect, test } from 'vitest';
import { blame } from '../../src/core/blame.ts';
import { LoopxError } from '../../src/core/errors.ts';
import { dropTipRepair, getsRepair, requestTipRepair } from '../../src/core/landing/failing-tip.ts';
import { returnToAgent } from '../../src/core/landing/land.ts';
import { waitForResolution } from '../../src/core/landing/line.ts';
import { finishTurn, ownTurn } from '../../src/core/turn/finish.ts';
import { closeJobTurn } from '../../src/core/turn/job.ts';
import { failuresBeforeAsking } from '../../src/engine/supervisor/goal-driver.ts';
import { dropTodo } from '../../src/index.ts';
import { givenServedGoal, oid } from '../support/served.js';

describe('whose fault a failure is', () => {
  const unseen = { hasPassed: false, shouldPass: true };
  const green = { hasPassed: true, shouldPass: true };
  test.each([
    ['one failure may be chance', { failures: 1 }, 'try_again'],
    ['unless the config wants no retry', { failures: 1, retries: 0 }, 'work'],
    ['a check that is known to be flaky gets four tries', { failures: 3, isFlaky: true }, 'try_again'],
    ['a pass on the same files', { failures: 1, passedAgain: true }, 'chance'],
    ['a failure beside another check is never believed', { failures: 9, retries: 0, wasBeside: true }, 'try_again'],
    ['a pass once it runs alone', { wasBeside: true, passedAgain: true }, 'collision'],
    ['a port in use, beside another check', { wasBeside: true, output: 'listen EADDRINUSE :::3000' }, 'collision'],
    ['a port in use, with no other check', { output: 'listen EADDRINUSE :::3000', tip: green }, 'try_tip'],
    ['a tip that nobody has checked', { tip: unseen }, 'try_tip'],
    ['a tip that fails by itself', { tip: { ...unseen, failsNow: true } }, 'tip'],
    ['a tip that passed, and fails now', { tip: { ...green, failsNow: true } }, 'machine'],
    ['a tip that passes', { tip: { ...green, failsNow: false } }, 'work'],
    ["the work's own new test", { tip: { ...green, failsOnlyNewTests: true } }, 'work'],
    ['a check that the work is to make pass', { tip: { ...unseen, shouldPass: false } }, 'work'],
  ])('%s', (_, facts, culprit) => {
    expect(blame({ output: 'Error', failures: 2, ...facts })).toBe(culprit);
  });

  test.each([
    ['push_refused', 'remote'],
    ['github_unreachable', 'remote'],
    ['sandbox_failed', 'machine'],
    ['disk_full', 'machine'],
    ['interrupted', 'nobody'],
    ['tip_fails', 'tip'],
    ['not_proved', 'work'],
    ['invalid_plan', 'work'],
  ])('the error %s is that of the %s', (code, culprit) => {
    expect(blame({ code })).toBe(culprit);
  });
});

test.each([
  ['push_refused', 'refs/heads/main', 3],
  ['push_refused', 'refs/heads/loopx/state', Number.POSITIVE_INFINITY],
  ['remote_unreachable', undefined, Number.POSITIVE_INFINITY],
  ['git_failed', undefined, 5],
])('a landing that fails with %s on %s goes to a person after %d tries', (code, ref, tries) => {
  expect(failuresBeforeAsking(new LoopxError(code, '', { facts: { ref } }))).toBe(tries);
});

describe('a tip that fails by itself', () => {
  const red = `1234567890${'b'.repeat(30)}`;
  const fail = (goal, tip = red) => goal.runner((tx, g) => requestTipRepair(tx, g, tip, { summary: 'it failed' }));

  test('gets one repair, for which new turns and landings wait', () => {
    const goal = givenServedGoal({ todos: ['a', 'b'] });
    goal.takeTurn();
    expect([fail(goal), fail(goal, oid(7))]).toEqual(['repair-1234567890', undefined]);
    const repair = goal.start();
    expect([repair.turn.todo, goal.start(), goal.offers()]).toEqual(['repair-1234567890', undefined, []]);
    goal.finish(repair);
    goal.land();
    expect([goal.offers()[0].todo, goal.start().turn.todo]).toEqual(['a', 'b']);
  });

  test('needs none once a person has mended it', () => {
    const goal = givenServedGoal();
    fail(goal);
    goal.runner((tx, g) => dropTipRepair(tx, g, oid(9)));
    expect(goal.start().turn.todo).toBe('a');
  });

  test('is left to the work on the starting commit, and after a person has dropped its repair', async () => {
    const goal = givenServedGoal();
    await goal.person.call(dropTodo, { id: fail(goal), reason: 'Todo a mends it' });
    expect([oid(0), red, oid(7)].map((tip) => goal.look((tx, g) => getsRepair(tx, g, tip)))).toEqual([
      false,
      false,
      true,
    ]);
  });
});

describe('conflicts', () => {
  function inConflict(files) {
    const goal = givenServedGoal({ todos: [...Object.keys(files), 'late'] });
    for (const _ of Object.keys(files)) goal.takeTurn();
    for (const offer of goal.offers())
      goal.runner((tx, g) => returnToAgent(tx, g, offer, { summary: 'it conflicts', conflicts: files[offer.todo] }));
    return goal;
  }

  test('on one file are resolved one at a time and in order, and those on others beside them', () => {
    const goal = inConflict({ a: ['x'], b: ['x', 'y'], c: ['z'] });
    const [a, c, late] = [goal.start(), goal.start(), goal.start()];
    expect([a.turn.todo, c.turn.todo, late.turn.todo, goal.start()]).toEqual(['a', 'c', 'late', undefined]);
    goal.finish(a);
    expect(goal.start()).toBeUndefined();
    goal.land();
    expect(goal.start().turn.todo).toBe('b');
  });

  test('work that is finished meanwhile lands after the resolution', () => {
    const goal = inConflict({ a: ['x'] });
    const [a, late] = [goal.start(), goal.start()];
    goal.finish(late);
    goal.runner((tx, g) => waitForResolution(tx, g, 'late', ['x']));
    expect(goal.offers()).toEqual([]);
    goal.wait('1s');
    goal.finish(a);
    expect(goal.offers().map(({ todo }) => todo)).toEqual(['a', 'late']);
  });

  test('a Todo behind a Gate, or one that needs a further turn, holds nobody up', () => {
    const goal = inConflict({ a: ['x'], b: ['x'], c: ['x'] });
    goal.withGate('g', { blocks: ['a'] });
    const b = goal.start();
    goal.finish(b, { done: false });
    expect([b.turn.todo, goal.start().turn.todo, goal.start().turn.todo]).toEqual(['b', 'b', 'c']);
  });
});

describe('a replan that finds no other way', () => {
  /** Ends a turn that has changed nothing. */
  const idle = (goal, { agent, turn }, escalates) =>
    goal.runner((tx, g) => {
      tx.actAs({ kind: 'agent', id: agent.id });
      const own = ownTurn(tx, g, [turn.id]);
      finishTurn(tx, g, own, { summary: 'No luck', escalates }, undefined, []);
      closeJobTurn(tx, g, own, { ran: 'agent' });
    });

  test.each([
    ['asks about a Todo that has failed twice', {}, 1],
    ['leaves that Todo to the agent for `escalate`', { escalates: true }, 0],
    ['stops no turn that is under way', { isUnderWay: true }, 0],
  ])('%s', (_, { escalates, isUnderWay }, questions) => {
    const goal = givenServedGoal({ todos: ['a', 'b'] });
    const [first, b] = [goal.start(), goal.start()];
    idle(goal, first);
    idle(goal, goal.start());
    if (isUnderWay) goal.start();
    idle(goal, b);
    const planner = goal.start();
    idle(goal, planner, escalates);
    expect([planner.turn.kind, goal.questions().length]).toEqual(['replan', questions]);
  });
});

test('new turns wait while landing is far behind', () => {
  const goal = givenServedGoal({ todos: [...'abcdef'] });
  for (const _ of 'abcde') goal.takeTurn();
  expect(goal.start()).toBeUndefined();
  goal.land(goal.offers().slice(0, 1));
  expect(goal.start().turn.todo).toBe('f');
});
