// The long run: node test/simulation/soak.js [STEPS] [SEED] [--shrink]
import { loadSimulation } from './bundle.js';

const [steps = 1_000_000, seed = 1] = process.argv
  .slice(2)
  .filter((word) => word !== '--shrink')
  .map(Number);
console.log((await loadSimulation())({ seed, steps, shrink: process.argv.includes('--shrink') }));
