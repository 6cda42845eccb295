import { describe, expect, test } from 'vitest';
import { editGate, editGoal, editTodo, pauseGoal, resumeGoal, setQuota } from '../../src/index.ts';
import { givenExample, givenGoal } from '../support/rules.js';
import { ACTS, PLAN } from './persons-acts.js';

async function givenPlan() {
  const goal = givenGoal(PLAN.goal);
  await goal.person.applyPlan(PLAN);
  return goal;
}

describe("acts that are a person's alone", () => {
  test.each(ACTS)(
    '%s is refused to an agent and a host, needs confirming, and is then recorded',
    async (_, act, input) => {
      const goal = await givenPlan();
      const agent = goal.agent('one').with({ as_person: true });
      const host = goal.person.with({ env: { CLAUDECODE: '1' } });
      await expect(agent.call(act, input)).toBeRefused('person_required', { exit: 3 });
      await expect(host.call(act, input)).toBeRefused('person_required', { exit: 3 });
      await expect(goal.caller().call(act, input)).toBeRefused('confirmation_required', { exit: 3 });
      expect((await goal.person.call(act, input)).changed).toBe(true);
    },
  );

  test.each([
    { todos: [{ id: 'a', checks: [] }] },
    { goal: { acceptance: [] } },
    { gates: [{ id: 'q', blocks: ['b'] }] },
    { goal: { quota: { slots: 99 } } },
  ])('a plan is no way around them: %j', async (plan) => {
    await expect((await givenPlan()).agent('one').applyPlan(plan)).toBeRefused('person_required');
  });

  test('tightening needs nobody', async () => {
    const agent = (await givenPlan()).agent('one');
    for (const [act, input] of [
      [editTodo, { id: 'a', write_scope: ['src/cli/**'] }],
      [setQuota, { slots: 3 }],
      [editGoal, { done_when: 'merged' }],
      [editGate, { id: 'q', blocks: ['a', 'b', 'c'] }],
      [editTodo, { id: 'b', checks: ['test'] }],
    ])
      expect((await agent.call(act, input)).changed).toBe(true);
  });

  test("an agent cannot undo a person's pause", async () => {
    const goal = givenExample();
    const [person, agent] = [goal.caller(), goal.agent('one')];
    await agent.call(pauseGoal);
    await agent.call(resumeGoal);
    await person.call(pauseGoal);
    await expect(agent.call(resumeGoal)).toBeRefused('person_required');
    expect((await person.call(resumeGoal)).goal.status).toBe('active');
  });
});
