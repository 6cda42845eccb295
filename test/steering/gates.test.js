// A Gate says why, names what each answer does, and does exactly that.
import { expect, test } from 'vitest';
import { returnToAgent } from '../../src/core/landing/land.ts';
import { steer } from '../../src/core/steering/steer.ts';
import { noteFailure } from '../../src/core/todo/note.ts';
import { failTurn, ownTurn } from '../../src/core/turn/finish.ts';
import { answerGate, editGoal, editTodo } from '../../src/index.ts';
import { givenFinishedGoal, givenSteeredGoal } from './support.js';

const UNMET = [{ item: 1, met: false, saw: 'It prints JSON' }];

function givenFailedAudit() {
  const goal = givenFinishedGoal({ goal: { acceptance: ['It prints XML'] } });
  goal.audit(UNMET);
  return goal;
}

test('after an outdated item is corrected, approving the empty replan starts a new audit', async () => {
  const goal = givenFailedAudit();
  goal.plan({ summary: 'The item is out of date' });
  expect(goal.questions()).toEqual([expect.stringMatching(/not met.*out of date.*no note to have the work audited/s)]);
  await goal.person.call(editGoal, { acceptance: ['It prints JSON'] });
  await goal.answer('approve');
  goal.startTo('audit');
});

test('so does approving the question about two failed audits', async () => {
  const goal = givenFailedAudit();
  goal.plan();
  await goal.answer('approve');
  goal.audit(UNMET);
  await goal.person.call(editGoal, { acceptance: ['It prints JSON'] });
  await goal.answer('approve');
  goal.startTo('audit');
});

test('an approval that has led back to the same facts is not taken again without advice', async () => {
  const goal = givenSteeredGoal({ todos: [] });
  goal.plan();
  await goal.answer('approve');
  goal.plan();
  expect(goal.questions()).toEqual([expect.stringContaining('an approval needs that note')]);
  await expect(goal.answer('approve')).toBeRefused('invalid_answer');
  await goal.answer('reject');
  expect(goal.status().status).toBe('paused');
});

test('a request that comes while a planner passes another over is planned, and the Gate names both', async () => {
  const goal = givenSteeredGoal();
  await goal.steer('Make it faster');
  const planner = goal.startTo('replan');
  await goal.steer('And smaller');
  goal.leave(planner, { summary: 'Faster than what?' });
  expect(goal.questions()).toEqual([]);
  goal.plan({ summary: 'Than what?' });
  expect(goal.questions()).toEqual([expect.stringMatching(/Make it faster\n.*And smaller\.\n/)]);
});

test('leaving the plan as it is settles just the requests that the Gate names, whatever has changed since', async () => {
  const goal = givenSteeredGoal();
  await goal.steer('Make it faster');
  goal.plan();
  await goal.answer('approve', 'Twice as fast');
  goal.plan();
  expect(goal.questions()).toEqual([expect.stringContaining('no note to leave the plan as it is')]);
  await goal.person.call(editTodo, { id: 'a', body: 'Use a cache' });
  goal.given((tx, g) => steer(tx, g, { text: 'Add docs', adds_only: true }));
  await goal.answer('approve');
  expect(goal.stored().requests.map(({ answer }) => answer?.text)).toEqual(['The plan stays as it is.', undefined]);
});

test('a planner that asks after a failed audit goes on once it is answered', async () => {
  const goal = givenFailedAudit();
  goal.plan({ question: 'Which XML dialect?' });
  expect(goal.start()).toBeUndefined();
  await goal.answer('approve', 'JUnit');
  expect(goal.packet(goal.startTo('replan'))).toMatch(/the final audit failed.*JUnit/s);
});

test('an agent that only asks in prose leads to one Gate, which holds its question', async () => {
  const goal = givenSteeredGoal();
  for (let turn = 0; turn < 3; turn++) goal.leave(goal.startTo('todo'), { summary: 'Tabs or spaces?' });
  goal.plan({ summary: 'The plan is sound' });
  expect(goal.questions()).toEqual([expect.stringMatching(/job-1 said: Tabs or spaces\?\n.*The plan is sound/)]);
  expect(goal.start()).toBeUndefined();
  await goal.person.call(editTodo, { id: 'a', body: 'Use tabs' });
  expect(goal.questions()).toEqual([]);
});

test('rejected work that no replan replaces leads to one Gate, and rejecting that pauses the Goal', async () => {
  const goal = givenSteeredGoal().withGate('q', { blocks: ['a'] });
  await goal.answer('reject');
  goal.plan();
  expect(goal.questions()).toEqual([expect.stringContaining('Should it go on after all?')]);
  await goal.answer('reject');
  expect([goal.status().status, goal.questions()]).toEqual(['paused', []]);
});

test('approving a budget grants what was offered, however much is spent meanwhile or often it is corrected', async () => {
  const goal = givenSteeredGoal({ todos: ['a', 'b', 'c', 'd'], budget_usd: 5 });
  const [first, ...others] = [goal.start(2), goal.start(1), goal.start()];
  goal.finish(first, { usage: { cost_usd: 5.1 } });
  const [{ id, question }] = goal.gates();
  expect(question).toContain('raise it to $10.20');
  for (const job of others) goal.finish(job, { usage: { cost_usd: 5 } });
  await goal.answer('approve');
  expect(goal.questions()).toEqual([expect.stringContaining('The budget of $10.20 is spent ($15.10 so far)')]);
  for (const choice of ['reject', 'approve']) await goal.person.call(answerGate, { id, choice, replace: true });
  expect(goal.stored().budget_usd).toBe(10.2);
});

test('a packet leads with a failure at landing, and not with an older one that was mended', () => {
  const goal = givenSteeredGoal();
  goal.given((tx, g) => noteFailure(tx, g, g.todos.get('a'), { code: 'not_proved', message: 'No test notices it.' }));
  goal.takeTurn();
  const [offer] = goal.offers();
  goal.runner((tx, g) => returnToAgent(tx, g, offer, { summary: 'check test failed.', details: 'not ok: sorts keys' }));
  expect(goal.packet(goal.start())).toMatch(
    /last attempt failed:\nIt could not land: check test failed.\n.*\n.*sorts keys/,
  );
});

test("a runner's agent is given no deadline, and its usage limit is not noted as a failure", () => {
  const goal = givenSteeredGoal();
  const job = goal.start();
  expect(goal.packet(job)).not.toContain(job.turn.expires_at);
  const limit = { code: 'usage_limit', message: 'The usage limit is reached.' };
  goal.machine.commit({ kind: 'agent', id: job.agent.id }, (tx) => {
    const g = tx.state.goals.get(goal.id);
    return failTurn(tx, g, ownTurn(tx, g, [job.turn.id]), limit, { excused: true });
  });
  expect(goal.todo('a').notes.map(({ text }) => text)).toEqual([limit.message]);
});
