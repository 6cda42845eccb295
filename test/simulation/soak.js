// The long run, on every core: node test/simulation/soak.js [STEPS] [SEED] [--shrink]

import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { loadSimulation } from './bundle.js';

const SCENARIOS = ['agents', 'run'];
const COUNTS = ['steps', 'runs', 'commits', 'closed', 'waits for a person'];

if (isMainThread) {
  const [steps = 1_000_000, seed = 1] = process.argv
    .slice(2)
    .filter((word) => word !== '--shrink')
    .map(Number);
  const cores = availableParallelism();
  for (const scenario of SCENARIOS) {
    const share = (core) => ({
      scenario,
      seed: seed + core * 1_000_000,
      steps: Math.ceil(steps / cores / SCENARIOS.length),
      shrink: process.argv.includes('--shrink'),
    });
    const tallies = await Promise.all(
      Array.from({ length: cores }, (_, core) =>
        once(new Worker(new URL(import.meta.url), { workerData: share(core) }), 'message'),
      ),
    );
    const sum = (key) => tallies.reduce((total, [tally]) => total + tally[key], 0);
    console.log(scenario, Object.fromEntries(COUNTS.map((key) => [key, sum(key)])));
  }
} else parentPort.postMessage(await (await loadSimulation())(workerData));
