// The long run, on every core: node test/simulation/soak.js [STEPS] [SEED] [--shrink]

import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { loadSimulation } from './bundle.js';

if (isMainThread) {
  const [steps = 1_000_000, seed = 1] = process.argv
    .slice(2)
    .filter((word) => word !== '--shrink')
    .map(Number);
  const cores = availableParallelism();
  const share = (core) => ({
    seed: seed + core * 1_000_000,
    steps: Math.ceil(steps / cores),
    shrink: process.argv.includes('--shrink'),
  });
  const tallies = await Promise.all(
    Array.from({ length: cores }, (_, core) =>
      once(new Worker(new URL(import.meta.url), { workerData: share(core) }), 'message'),
    ),
  );
  console.log(
    Object.fromEntries(
      Object.keys(tallies[0][0]).map((key) => [key, tallies.reduce((sum, [tally]) => sum + tally[key], 0)]),
    ),
  );
} else parentPort.postMessage((await loadSimulation())(workerData));
