import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import LeftOut from './test/support/left-out.js';
import { scratchInMemory } from './test/support/scratch.js';

const scratch = process.env.TMPDIR ?? scratchInMemory();

// Starting a process copies the page tables of the worker, whose memory grows. Huge pages keep those small on Linux.
process.env.GLIBC_TUNABLES ??= 'glibc.malloc.hugetlb=1:glibc.malloc.arena_max=1';

export default defineConfig(({ mode }) => ({
  test: {
    include: ['test/**/*.test.{js,ts}'],
    exclude: ['test/real/**', ...(mode === 'soak' ? [] : ['test/runner/week.test.js'])],
    // The tests often wait for git, so there is a worker more than there are cores.
    maxWorkers: availableParallelism() + 1,
    // No module is mocked, and loading the source anew for each file would take a third of the run.
    isolate: false,
    // Keeps the transformed source between runs.
    experimental: { fsModuleCache: true },
    env: { ...(scratch && { TMPDIR: scratch }), ...(mode === 'soak' && { LOOPX_SOAK: '1' }) },
    // A reporter that is named by its path loads before an outdated cache is cleared, and every test then fails.
    reporters: ['default', new LeftOut()],
    setupFiles: ['test/support/each-file.js'],
    testTimeout: 180_000,
    hookTimeout: 120_000,
  },
}));
