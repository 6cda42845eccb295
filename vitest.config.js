import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.{js,ts}'],
    exclude: ['test/real/**'], // The tests mostly wait for git, so there is a worker more than there are cores.
    maxWorkers: availableParallelism() + 1,
    // No module is mocked, and loading the source anew for each file would take a third of the run.
    isolate: false,
    setupFiles: ['test/support/each-file.js'],
    testTimeout: 180_000,
    hookTimeout: 120_000,
  },
});
