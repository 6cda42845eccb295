import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

// These tests start outside programs, so they run one file at a time and get long limits.
export default defineConfig({
  root: fileURLToPath(new URL('../..', import.meta.url)),
  test: {
    setupFiles: ['test/support/each-file.js'],
    include: ['test/real/**/*.test.js'],
    fileParallelism: false,
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
});
