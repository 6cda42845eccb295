import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { scratchInMemory } from './test/support/scratch.js';

const scratch = process.env.TMPDIR ?? scratchInMemory();

export default defineConfig({
  test: {
    include: ['test/**/*.test.{js,ts}'],
    exclude: ['test/real/**'],
    // The tests often wait for git, so there is a worker more than there are cores.
    maxWorkers: availableParallelism() + 1,
    // No module is mocked, and loading the source anew for each file would take a third of the run.
    isolate: false,
    // Keeps the transformed source between runs.
    experimental: { fsModuleCache: true },
    env: scratch ? { TMPDIR: scratch } : {},
    setupFiles: ['test/support/each-file.js'],
    testTimeout: 180_000,
    hookTimeout: 120_000,
  },
});
