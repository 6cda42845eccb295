import { expect, test } from 'vitest';
import { loadSimulation, MUTANTS } from './bundle.js';

test('the six promises hold at every step, and a fair run closes the Goal or names a person', async () => {
  const tally = (await loadSimulation())({ seed: 1, steps: 5000 });
  expect(tally.closed).toBeGreaterThan(10);
  expect(tally['waits for a person']).toBeGreaterThan(10);
});

test.each(MUTANTS)('it is caught when $name', async (mutant) => {
  const simulate = await loadSimulation(mutant);
  expect(() => simulate({ seed: 1, steps: 50_000 })).toThrow(mutant.caught);
});
