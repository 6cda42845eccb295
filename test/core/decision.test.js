import { describe, expect, test } from 'vitest';
import { addTodo, answerGate, deferTodo, pauseGoal, resumeGoal, supersedeTodo } from '../../src/index.ts';
import { givenGoal } from '../support/rules.js';

const acceptance = [{ text: 'Tests pass', check: 'test' }];

describe('the decision table', () => {
  test('one Goal goes through every row', async () => {
    const goal = givenGoal({ acceptance, quota: { slots: 2 } });
    const [person, one, two] = [goal.caller(), goal.agent('one'), goal.agent('two')];
    expect((await one.startTurn()).mode).toBe('autonomous_replan');
    expect(await two.mode()).toBe('agent_scope_wait');
    await one.applyPlan({ todos: ['a', 'b', 'c'].map((id) => ({ id, title: id })) });
    await one.finishTurn();
    expect(await one.mode()).toBe('bounded_delivery');
    goal.withGate('q', { blocks: ['b'] });
    await person.call(deferTodo, { id: 'c', until: 'at:2030-01-03T00:00:30Z' });
    expect((await one.startTurn()).mode).toBe('scoped_user_gate_fallback');
    await one.finishTurn({ done: true });
    expect(await one.mode()).toBe('user_gate');
    await goal.person.call(answerGate, { id: 'q', choice: 'approve' });
    expect(await one.decision()).toMatchObject({
      should_run: false,
      mode: 'quota_exhausted',
      quota: { slots: 2, spent: 2 },
      waiting_on: [{ kind: 'quota', delivery: { status: 'undelivered' } }, { kind: 'time' }],
    });
    goal.wait('24h');
    await one.takeTurn();
    goal.wait('24h');
    expect(await one.decision()).toMatchObject({
      mode: 'monitor_quiet_skip',
      scheduler: { action: 'wait', wake_after_s: 30 },
      next_actor: { kind: 'external' },
    });
    await person.call(pauseGoal);
    expect(await one.decision()).toMatchObject({ mode: 'goal_inactive', scheduler: { action: 'stop' } });
    await person.call(resumeGoal);
    goal.wait('1m');
    await one.takeTurn();
    expect((await one.startTurn()).packet).toContain('loopx goal close');
    expect(await two.mode()).toBe('agent_scope_wait');
    await one.closeGoal();
    expect(await one.decision()).toMatchObject({ mode: 'goal_inactive', next_actor: { kind: 'none' } });
    await expect(person.call(addTodo, { title: 'Late' })).toBeRefused('goal_closed');
  });

  test('own claim, then priority, then age; open turns hold slots', async () => {
    const goal = givenGoal({ quota: { slots: 3 } })
      .withTodo('z')
      .withTodo('y')
      .withTodo('x', { priority: 1 })
      .withTodo('w', { priority: 4 });
    const agents = ['one', 'two', 'three', 'four'].map((id) => goal.agent(id));
    await agents[0].claim('w');
    const started = [];
    for (const agent of [...agents, agents[0]]) started.push(await agent.startTurn());
    expect(started.map((each) => each.todo?.id ?? each.mode)).toEqual(['w', 'x', 'z', 'quota_exhausted', 'w']);
  });
});

describe('no loop spins for ever', () => {
  test('three idle turns call a replan, and an empty replan asks a person', async () => {
    const goal = givenGoal().withTodo('a');
    const one = goal.agent('one');
    for (let turn = 0; turn < 3; turn++)
      expect(await one.takeTurn({ done: false })).toMatchObject({ outcome: 'no_progress', spent: 0 });
    expect(await one.mode()).toBe('autonomous_replan');
    await one.takeTurn({ done: false });
    expect(goal.gates()).toMatchObject([{ status: 'open', origin: { kind: 'stuck' } }]);
    expect(await one.mode()).not.toBe('autonomous_replan');
  });

  test('six failed turns open a Gate, whatever plan edits and successors come between', async () => {
    const goal = givenGoal().withTodo('t0', { checks: ['test'] });
    const one = goal.agent('one');
    let [failures, current] = [0, 0];
    for (let started = await one.startTurn(); started.should_run; started = await one.startTurn()) {
      if (started.mode === 'autonomous_replan') {
        await one.call(addTodo, { id: `t${++current}`, title: 'Again' });
        await one.call(supersedeTodo, { id: `t${current - 1}`, by: `t${current}` });
        await one.finishTurn();
      } else {
        await expect(one.finishTurn({ done: true, changed: true, failing: ['test'] })).toBeRefused('validation_failed');
        expect(++failures).toBeLessThan(7);
      }
    }
    const [gate] = goal.gates();
    expect([failures, gate.origin.kind, gate.status]).toEqual([6, 'stuck', 'open']);
    await goal.person.call(answerGate, { id: gate.id, choice: 'approve' });
    expect((await one.takeTurn({ changed: true })).outcome).toBe('done');
  });
});

describe('the final audit', () => {
  test('open work refuses it, and a failing check calls a replan', async () => {
    const one = givenGoal({ acceptance }).withTodo('a').agent('one');
    await expect(one.closeGoal()).toBeRefused('audit_failed', {
      exit: 3,
      message: expect.stringContaining('Todo "a"'),
    });
    await one.takeTurn({ changed: true });
    await expect(one.closeGoal({ failing: ['test'] })).toBeRefused('audit_failed');
    expect((await one.decision()).reason).toContain('the final audit failed');
    expect((await one.closeGoal()).goal).toMatchObject({ status: 'closed', outcome: 'achieved' });
  });

  test.each([
    ['a plain item', ['It feels right'], false],
    ['no acceptance', [], false],
    ["an agent's own acceptance", acceptance, true],
  ])('one Gate has a person confirm %s', async (_, items, byAgent) => {
    const goal = givenGoal({ acceptance: byAgent ? [] : items }).withTodo('a');
    const one = goal.agent('one');
    await one.applyPlan({ goal: { acceptance: items } });
    await one.takeTurn();
    await expect(one.closeGoal()).toBeRefused('acceptance_unconfirmed');
    await expect(one.closeGoal()).toBeRefused('audit_failed', { exit: 3 });
    expect([goal.gates().length, await one.mode()]).toEqual([1, 'user_gate']);
    await goal.person.call(answerGate, { id: goal.gates()[0].id, choice: 'approve' });
    expect(await one.mode()).toBe('terminal_audit');
    expect((await one.closeGoal()).goal.outcome).toBe('achieved');
  });

  test('after a rejection, an agent cannot skip the replan and ask again', async () => {
    const goal = givenGoal({ acceptance: ['It feels right'] }).withTodo('a');
    const one = goal.agent('one');
    await one.takeTurn();
    await expect(one.closeGoal()).toBeRefused('acceptance_unconfirmed');
    await goal.person.call(answerGate, { id: goal.gates()[0].id, choice: 'reject' });
    await expect(one.closeGoal()).toBeRefused('audit_failed');
    expect((await one.startTurn()).turn.kind).toBe('replan');
  });
});
