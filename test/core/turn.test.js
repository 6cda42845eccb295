import { describe, expect, test } from 'vitest';
import { agentVision, noteTodo, showQuota } from '../../src/index.ts';
import { givenExample, givenGoal } from '../support/rules.js';

describe('a turn', () => {
  test('progress is changed code in a turn that did not fail', async () => {
    const one = givenGoal()
      .withTodo('a', { checks: ['test'] })
      .agent('one');
    expect(await one.takeTurn({ done: false, changed: true })).toMatchObject({
      outcome: 'progress',
      spent: 1,
      todo: { claim: { agent_id: 'one' } },
    });
    expect(await one.takeTurn({ done: false })).toMatchObject({ outcome: 'no_progress', spent: 0 });
    await expect(one.takeTurn({ changed: true, failing: ['test'] })).toBeRefused('validation_failed', {
      exit: 3,
      facts: expect.objectContaining({ recorded: expect.objectContaining({ spent: 0 }) }),
    });
    expect((await one.startTurn()).packet).toMatch(/The turn failed: check test failed.*Did the work/s);
    expect((await one.call(showQuota)).quota.spent).toBe(1);
  });

  test('strict refuses a Todo with no check, and a completion within a turn counts for it', async () => {
    const one = givenExample().agent('one');
    await expect(one.takeTurn({ strict: true })).toBeRefused('no_checks');
    await one.complete('a');
    expect(await one.finishTurn()).toMatchObject({ outcome: 'done', spent: 1 });
  });

  test('belongs to its work tree, until another resumes it', async () => {
    const here = givenExample().agent('one');
    const there = here.inAnotherWorkTree();
    await here.startTurn();
    await expect(there.startTurn()).toBeRefused('turn_open');
    await expect(there.finishTurn({ done: true })).toBeRefused('stale_turn');
    await there.startTurn({ resume: true });
    await expect(here.finishTurn({ done: true })).toBeRefused('stale_turn', { exit: 3 });
    expect(await there.finishTurn({ done: true })).toMatchObject({ outcome: 'done', todo: { epoch: 2 } });
  });

  test('a dead agent is taken over, and cannot write back', async () => {
    const goal = givenGoal().withTodo('a');
    const [one, two] = [goal.agent('one'), goal.agent('two')];
    await one.startTurn();
    expect(await two.startTurn()).toMatchObject({
      should_run: false,
      mode: 'agent_scope_wait',
      waiting_on: [{ kind: 'agent', who: 'one' }],
    });
    goal.wait('46m');
    expect((await two.startTurn()).packet).toContain('Taken over from one');
    expect(goal.events).toMatchObject([
      { kind: 'turn_started', agent: 'two', takenFrom: 'one' },
      { kind: 'turn_lapsed', agent: 'one' },
    ]);
    await expect(one.finishTurn({ done: true })).toBeRefused('stale_epoch', { exit: 3 });
  });

  test('the packet stays under 4 KB however large the Goal, and says what it left out', async () => {
    const long = (word) => `${word} 語😀\n`.repeat(3000);
    const names = Array.from({ length: 60 }, (_, n) => `dep-${n}`);
    const id = 'x'.repeat(64);
    const goal = givenGoal({
      id: 'g'.repeat(64),
      objective: long('aim'),
      acceptance: names.map(long),
      stop_condition: long('stop'),
    });
    const write_scope = names.map((name) => `some/long/folder/${name}/**`);
    await goal.person.applyPlan({
      todos: [
        { id, title: 'Work', priority: 0, body: long('body'), depends_on: ['dep-0'], write_scope },
        ...names.map((name) => ({ id: name, title: 'Work' })),
      ],
    });
    const agent = goal.agent('l'.repeat(64));
    await agent.call(agentVision, { role: long('role') });
    await goal.person.complete('dep-0', { summary: long('concluded') });
    for (const word of ['old', 'middle', 'newest']) await goal.person.call(noteTodo, { id, text: long(word) });
    const { packet } = await agent.startTurn();
    expect(Buffer.byteLength(packet)).toBeLessThan(4000);
    for (const part of [
      'aim 語',
      'body 語',
      'role 語',
      'newest 語',
      'concluded 語',
      'Left out: ',
      '--summary "WHAT YOU DID AND WHY" --done',
    ])
      expect(packet).toContain(part);
    expect(packet.isWellFormed()).toBe(true);
  });
});

describe('under done_when: merged', () => {
  const PUSHED = { changed: true, code: { branch: 'work', pushed: true } };

  test('a PR is waited for though a Todo on it waits for the one in review', async () => {
    const one = givenGoal({ done_when: 'merged' })
      .withTodo('a', { pr: 1 })
      .withTodo('b', { pr: 1, depends_on: ['a'] })
      .agent('one');
    await one.takeTurn(PUSHED);
    expect(await one.decision()).toMatchObject({ mode: 'monitor_quiet_skip', waiting_on: [{ kind: 'ci', id: '1' }] });
  });
});
