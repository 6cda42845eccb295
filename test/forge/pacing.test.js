import { expect, it } from 'vitest';
import { watchPull } from '../../src/core/pull/standing.ts';
import { goalStatus } from '../../src/core/status.ts';
import { pauseBetweenSyncs } from '../../src/forge/sync/pacing.ts';
import { givenGoal } from '../support/rules.js';

const withPulls = (count) =>
  givenGoal()
    .withTodo('a')
    .given((tx, g) => Array.from({ length: count }, (_, index) => watchPull(tx, g, index + 1)));

const minutes = (scenario, hasWorkflow = true) =>
  scenario.look((tx) => pauseBetweenSyncs(tx, { hasWorkflow }) / 60_000);

it('each pull request spaces out the syncs of a busy runner, where a workflow syncs too', async () => {
  const scenarios = [0, 3, 40].map(withPulls);
  for (const scenario of scenarios) await scenario.agent('one').startTurn();
  expect(scenarios.map((scenario) => minutes(scenario))).toEqual([1, 4, 15]);
  expect(minutes(scenarios[1], false)).toBe(1);
  expect(minutes(scenarios[1].withGate('g', { blocks_goal: true }))).toBe(0);
});

it('the moment between two turns counts as work, and a longer stop does not', () => {
  const scenario = withPulls(1);
  expect(minutes(scenario)).toBe(2);
  scenario.wait('1m');
  expect(minutes(scenario)).toBe(0);
});

it('waits are listed in one order, in whichever order the records were loaded', () => {
  const scenario = givenGoal();
  for (const pr of [2, 10, 3]) scenario.withTodo(`t${pr}`, { defer_until: `pr_merged:${pr}` });
  const waits = (order) =>
    scenario.look((tx, g) => {
      const pulls = order([...g.pulls]).map(([id, pull]) => [id, { ...pull, todos: ['finished'] }]);
      return goalStatus(tx, { ...g, pulls: new Map(pulls), todos: new Map(order([...g.todos])) }).waiting_on;
    });
  expect(waits((records) => records)).toHaveLength(6);
  expect(waits((records) => records.reverse())).toEqual(waits((records) => records));
});
