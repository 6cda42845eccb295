// The full counts of the trials that `npm test` runs small. Needs a build. Any fault throws, and so exits non-zero.
// An argument picks the trials whose names hold it.
import { besideGc, crowd, kills } from './trials.js';

const seed = Number(process.env.SEED ?? 1);
const TRIALS = {
  '32 writers in separate clones': () => crowd({ writers: 32, writes: 5, apart: true }),
  '32 writers in one clone, remote authority': () => crowd({ writers: 32, writes: 5 }),
  '32 writers in one clone, local authority': () => crowd({ writers: 32, writes: 5, remote: false }),
  'writes beside git gc and git repack': () => besideGc({ writes: 150 }),
  '250 SIGKILLs, remote authority': () => kills({ count: 250, remote: true, seed }),
  '250 SIGKILLs, local authority': () => kills({ count: 250, remote: false, seed }),
};

const chosen = Object.entries(TRIALS).filter(([name]) => name.includes(process.argv[2] ?? ''));
if (chosen.length === 0) throw new Error(`The trials are: ${Object.keys(TRIALS).join('; ')}.`);

for (const [name, trial] of chosen) {
  const seen = Object.entries(await trial()).map(([key, value]) => `${key} ${Number(value.toFixed(1))}`);
  console.log(`ok  ${name}: ${seen.join(', ')}`);
}
