// The ceiling of a Goal that has no budget, and the role of a turn.
import { expect, test } from 'vitest';
import { editGoal } from '../../src/app/goal/goal.ts';
import { applyRunSettings, prepareGoal } from '../../src/core/landing/prepare.ts';
import { askAboutUnmetered } from '../../src/core/limits/questions.ts';
import { roleOfTurn } from '../../src/core/limits/roles.ts';
import { takeConfigLimits } from '../../src/core/runner.ts';
import { givenGoal } from '../support/rules.js';
import { givenServedGoal, oid } from '../support/served.js';

const todos = ['a', 'b', 'c'];
const covered = (cost_usd) => ({
  cost_usd,
  agents: [{ role: 'work', agent: 'claude', cost_usd, isOnSubscription: true }],
});

test('a turn of $50 leads to a question, and an approval doubles the ceiling', async () => {
  const goal = givenServedGoal({ todos });
  goal.takeTurn({ usage: { cost_usd: 50 } });
  expect(goal.start()).toBeUndefined();
  expect(goal.questions()).toEqual([expect.stringMatching(/default budget of \$50.00 is spent.*raise it to \$100.00/)]);
  await goal.answer('approve');
  expect(goal.status()).toMatchObject({ ceiling_usd: 100, budget_usd: undefined });
  goal.takeTurn({ usage: { cost_usd: 49 } });
  expect(goal.start().turn.todo).toBe('c');
});

test('what a subscription covered counts toward a budget, and not toward the ceiling', () => {
  const goesOn = (settings) => {
    const goal = givenServedGoal({ todos, ...settings });
    goal.takeTurn({ usage: covered(80) });
    return !!goal.start();
  };
  expect([goesOn({}), goesOn({ budget_usd: 50 })]).toEqual([true, false]);
});

test('the ceiling asks nothing of an agent that reports no cost, caps no turn and charges no estimate', () => {
  const goal = givenServedGoal({ todos });
  goal.runner(askAboutUnmetered);
  goal.takeTurn({ usage: {} });
  goal.takeTurn({ usage: { killed: true } });
  expect([goal.start().turn.reserved_usd, goal.status().cost_usd, goal.gates()]).toEqual([undefined, undefined, []]);
});

test.for([
  [{ budget_usd: 'none' }, undefined],
  [{ budget_usd: 'none', config: { budget_usd: 5 } }, undefined],
  [{ budget_usd: 70, config: { budget_usd: 5 } }, 70],
  [{ config: { budget_usd: 200 } }, 200],
])('%j takes the place of the ceiling', ([settings, budget_usd]) => {
  expect(givenServedGoal(settings).status()).toMatchObject({ budget_usd, ceiling_usd: undefined });
});

test('only a person lifts the ceiling, and that withdraws its question', async () => {
  const goal = givenServedGoal({ todos });
  goal.takeTurn({ usage: { cost_usd: 60 } });
  const agent = goal.agent('one');
  for (const budget_usd of ['none', 51])
    await expect(agent.call(editGoal, { budget_usd })).toBeRefused('person_required');
  await goal.person.call(editGoal, { budget_usd: 'none' });
  expect([goal.questions(), goal.start().turn.todo]).toEqual([[], 'b']);
});

test('once cost has counted, an edit of the config lowers the ceiling and does not raise it', () => {
  const goal = givenServedGoal({ todos });
  goal.takeTurn({ usage: { cost_usd: 10 } });
  goal.runner((tx, g) => takeConfigLimits(tx, g, { budget_usd: 9000 }));
  expect(goal.status()).toMatchObject({ budget_usd: undefined, ceiling_usd: 50 });
  goal.runner((tx, g) => takeConfigLimits(tx, g, { budget_usd: 20 }));
  expect(goal.status()).toMatchObject({ budget_usd: 20, ceiling_usd: undefined });
});

test("an agent that has spent the ceiling cannot lift it by starting the Goal's first run", () => {
  const goal = givenGoal();
  const how = { into: 'work', base: 'main', commit: oid(0), jobs: 1, checks: [], config: {}, budget_usd: 'none' };
  const startAs = (actor) =>
    goal.machine.commit({ kind: 'person', id: 'ann', ...actor }, (tx) => {
      const g = tx.state.goals.get(goal.id);
      g.progress.usage = { turns: 1, cost_usd: 60 };
      prepareGoal(tx, g, how);
      applyRunSettings(tx, g, how);
    });
  expect(() => startAs({ host: 'Claude Code' })).toThrow('Only a person may raise the budget');
  startAs({ confirmed: true });
  expect(goal.status()).toMatchObject({ budget_usd: undefined, ceiling_usd: undefined });
});

test('a Todo is escalated after two failed turns, or before a second stuck one would call a person', () => {
  const after = (...codes) => ({
    strikes: codes.length,
    notes: codes.map((code) => ({ kind: 'failed', failure: { code } })),
  });
  const failed = 'validation_failed';
  const roles = [after(), after(failed), after(failed, failed), after('agent_stuck')].map((todo) =>
    roleOfTurn({ kind: 'todo' }, todo),
  );
  expect(roles).toEqual(['work', 'work', 'escalate', 'escalate']);
});
