import { expect, test } from 'vitest';
import { answerGate } from '../../src/app/gate/gate.ts';
import { finishTurn, ownTurn } from '../../src/core/turn/finish.ts';
import { outcomeInMessage, withOutcome } from '../../src/core/turn/outcome.ts';
import { givenGoal } from '../support/rules.js';

test.each([
  ['Added it.\noutcome: done', 'done', 'Added it.'],
  ['**Outcome:** Partial\r\n\r\nThe docs remain.', 'partial', 'The docs remain.'],
  ['`outcome: stuck` - the key is missing', 'stuck', 'the key is missing'],
  ['outcome: done\nNo, wait.\noutcome: stuck', 'stuck', 'outcome: done\nNo, wait.'],
  ['outcome: done\noutcome: stuck on #12, as `a | b` fails', 'stuck', 'outcome: done\non #12, as `a | b` fails'],
  ['outcome: done (fixes #12)', 'done', '(fixes #12)'],
])('the message %j gives the outcome %s', (message, outcome, rest) => {
  expect(outcomeInMessage(message)).toEqual({ outcome, rest });
});

test.each([
  'All done.',
  'I will write outcome: done later',
  'outcome: done | partial',
  'outcome: done  # if so',
  'outcome: done, partial or stuck',
  'Outcome: done/partial/stuck',
  'outcome: done or stuck',
  'Outcome: done?',
  '',
])('the message %j gives none', (message) => {
  expect(outcomeInMessage(message)).toEqual({ rest: message });
});

test.each([
  { done: true, wip: true },
  { outcome: 'done', wip: true },
  { outcome: 'stuck', done: true },
])('%j is refused', (said) => {
  expect(() => withOutcome(said)).toThrow('Give one outcome');
});

test('stuck work is kept and is no progress, and the second such turn asks with the words of the agent', async () => {
  const goal = givenGoal({ checks: ['test'] }).withTodo('a');
  const one = goal.agent('one');
  async function getStuck(summary) {
    const { turn } = await one.startTurn();
    const offer = withOutcome({ summary, outcome: 'stuck' });
    return one.write((tx, g) => finishTurn(tx, g, ownTurn(tx, g, [turn.id]), offer, one.work({ changed: true }), []));
  }

  expect(await getStuck('The parser fights back')).toMatchObject({ outcome: 'no_progress', spent: 0 });
  expect([goal.gates(), !!goal.todo('a').code]).toEqual([[], true]);
  await getStuck('The key is missing');
  const [gate] = goal.gates();
  expect(gate.blocks).toEqual(['a']);
  expect(gate.question).toMatch(/^The agent is stuck on "a" .* after 2 turns.\nThe agent said: The key is missing/);

  await goal.person.call(answerGate, { id: gate.id, choice: 'approve' });
  await getStuck('It is still missing');
  expect(goal.gates()).toHaveLength(1);
});
