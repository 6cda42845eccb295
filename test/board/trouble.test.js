// What the board calls trouble, from a Goal in memory and the turns that its receipts would tell of.
import { expect, test } from 'vitest';
import { openGate } from '../../src/core/gate/open.ts';
import { returnToAgent } from '../../src/core/landing/land.ts';
import { agentRows, troublesOf } from '../../src/reports/trouble.ts';
import { givenServedGoal } from '../support/served.js';

const FAILED = { outcome: 'no_progress', failure: { code: 'validation_failed', message: 'check test failed.' } };
const FRUITLESS = { outcome: 'no_progress' };

const turn = (agent, todo, end) => ({ agent, todo, kind: 'todo', ended_at: '2030-01-01T00:00:00Z', ...end });

const troubles = (goal, turns) =>
  goal
    .look((tx, g) => troublesOf(goal.status(), g, agentRows(g, [], turns, tx.now), turns, tx.now))
    .map(({ what }) => what);

function givenStruckTodo() {
  const goal = givenServedGoal({ todos: ['a'] });
  goal.takeTurn({ done: false });
  goal.given((_, g) => Object.assign(g.todos.get('a'), { strikes: 2 }));
  return goal;
}

test("an agent's failures are no trouble once another has brought that work in", () => {
  const [goal, failures] = [givenStruckTodo(), [turn('job-1', 'a', FAILED), turn('job-1', 'a', FAILED)]];
  expect(troubles(goal, failures)).toEqual(['Agent "job-1" has failed 2 turns in a row. check test failed.']);
  expect(troubles(goal, [...failures, turn('job-2', 'a', { outcome: 'progress' })])).toEqual([]);
  goal.takeTurn();
  goal.land();
  expect(troubles(goal, failures)).toEqual([]);
});

test('turns with no progress are trouble, whichever jobs took them', () => {
  const goal = givenStruckTodo();
  expect(troubles(goal, [turn('job-1', 'a', FRUITLESS)])).toEqual([]);
  expect(troubles(goal, [turn('job-1', 'a', FRUITLESS), turn('job-1', 'a', FRUITLESS)])).toEqual([
    'Agent "job-1" has made no progress in 2 turns in a row.',
  ]);
  expect(troubles(goal, [turn('job-1', 'a', FRUITLESS), turn('job-2', 'a', FRUITLESS)])).toEqual([
    'The work on Todo "a" has made no progress in 2 turns in a row.',
  ]);
});

test('a failure at landing is trouble until the work is offered again', () => {
  const goal = givenServedGoal();
  goal.takeTurn();
  const [offer] = goal.offers();
  goal.runner((tx, g) => returnToAgent(tx, g, offer, { summary: 'check test failed.', details: 'not ok 1' }));
  expect(troubles(goal, [])).toEqual(['Todo "a": It could not land: check test failed.']);
  goal.takeTurn();
  expect(troubles(goal, [])).toEqual([]);
});

test('turns that led nowhere are no trouble while a question about them waits', () => {
  const [goal, failures] = [givenStruckTodo(), [turn('job-1', 'a', FAILED), turn('job-2', 'a', FAILED)]];
  const ask = (fields) =>
    goal.given((tx, g) =>
      Object.assign(
        openGate(tx, g, { id: `g${g.gates.size}`, question: `Why ${g.gates.size}?`, blocks: ['a'] }),
        fields,
      ),
    );
  ask({});
  expect(troubles(goal, failures)).toHaveLength(1);
  ask({ origin: { kind: 'stuck', key: 'a' } });
  expect(troubles(goal, failures)).toEqual([]);
});
