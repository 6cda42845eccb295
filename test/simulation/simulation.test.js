import { expect, test } from 'vitest';
import { loadSimulation } from './bundle.js';
import { MUTANTS } from './mutants.js';

const simulate = await loadSimulation(MUTANTS);

test('the six promises hold at every step, and a fair run closes the Goal or names a person', async () => {
  const tally = await simulate({ scenario: 'agents', seed: 1, steps: 4000 });
  expect(tally.closed).toBeGreaterThan(10);
  expect(tally['waits for a person']).toBeGreaterThan(10);
});

test('under loopx run, landing and the limits hold at every step too', async () => {
  const { closed, events } = await simulate({ scenario: 'run', seed: 1, steps: 2000 });
  expect(closed).toBeGreaterThan(3);
  for (const kind of [
    'todo_landed',
    'todo_returned',
    'usage_limit_hit',
    'turn_abandoned',
    'handover_merged',
    'request_answered',
  ])
    expect(events[kind], kind).toBeGreaterThan(0);
});

test.each(MUTANTS)('it is caught when $name', async (mutant) => {
  await expect(simulate({ ...mutant, mutant, seed: 1, steps: 50_000 })).rejects.toThrow(mutant.caught);
});
