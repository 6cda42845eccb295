import { strict as assert } from 'node:assert';
import fc from 'fast-check';
import { eventSentence } from '../../src/core/events/events.ts';
import { answerGate, choicesOf } from '../../src/core/gate/answer.ts';
import { openGates } from '../../src/core/gate/blocking.ts';
import { needsAdvice } from '../../src/core/gate/empty-replan.ts';
import { resumeGoal } from '../../src/core/goal/status.ts';
import { goalStatus } from '../../src/core/status.ts';
import { seededRandom } from '../support/machine.js';
import { agents } from './agents/scenario.js';
import { checkPromises, cloneIsBackup } from './promises.js';
import { run } from './run/scenario.js';
import { steeringPromises } from './steering.js';
import { BOT, MINUTE, PERSON } from './world.js';

const SCENARIOS = { agents, run };

/** The person answers the first open Gate so that work goes on, or else resumes the Goal. */
function letWorkGoOn(w, tx, g) {
  const [gate] = openGates(g);
  if (!gate) return resumeGoal(tx, g);
  // An effect that nobody can bring about ends in a Gate, whose answer is then to make it possible.
  if (['stuck', 'turns'].includes(gate.origin?.kind)) w.happened.add('release:never');
  const choice = gate.origin?.kind === 'wait' ? 'drop' : choicesOf(gate)[0];
  return answerGate(tx, g, gate, { choice, note: needsAdvice(g, gate) ? 'Try this' : undefined, via: 'cli' });
}

/** From here on everybody does their part, and the person does too if present. Gives how the Goal ended. */
async function runFairly({ fairRound }, w, isPersonPresent, step) {
  w.happened.add('release:v1');
  for (let round = 0; round < 300; round++) {
    await fairRound(w, isPersonPresent, step);
    const { status, next_actor, mode } = w.machine.look(BOT, goalStatus);
    if (status === 'closed') return 'closed';
    if (!isPersonPresent && next_actor.kind === 'user' && mode !== 'quota_exhausted') return 'waits for a person';
    if (isPersonPresent) await step('answer', () => w.change(PERSON, (tx, g) => letWorkGoOn(w, tx, g)));
    w.machine.time += 300 * MINUTE;
  }
  const { mode, stopped_at } = w.machine.look(BOT, goalStatus);
  return assert.fail(`A fair run did not end: ${mode}, ${stopped_at}`);
}

async function playHistory(scenario, tally, start, moves, isPersonPresent) {
  const random = seededRandom();
  random.seed(start);
  const w = new scenario.World(random);
  let before = w.stored;
  const story = [];
  const checkSteering = steeringPromises();
  w.machine.onCommit = (tx) => {
    story.push(`${tx.now} ${w.step}: ${tx.events.map(eventSentence).join('; ')}`);
    for (const { kind } of tx.events) tally.events[kind] = (tally.events[kind] ?? 0) + 1;
    scenario.checkCommit(w, tx, before);
    checkSteering(tx);
    before = w.stored;
  };
  const step = async (name, act) => {
    w.step = name;
    const outcome = await act();
    checkPromises(w, scenario.checkState);
    tally.steps++;
    return outcome;
  };
  try {
    for (const [name, own] of moves) {
      random.seed(own);
      await step(name, () => scenario.steps[name][1](w));
    }
    tally[await runFairly(scenario, w, isPersonPresent, step)]++;
    cloneIsBackup(w.machine, w.machine.freshClone());
  } catch (error) {
    const last = story.slice(-25).join('\n');
    throw new Error(`${error.stack}\nUnder ${w.setting}, the last commits were:\n${last}`, { cause: error });
  }
  tally.runs++;
  tally.commits += w.machine.commits;
}

/** Plays seeded histories until `steps` steps have been checked. Throws, with the history that led there, if a promise breaks. */
export async function simulate({ scenario: name, seed, steps, shrink = false }) {
  const scenario = SCENARIOS[name];
  const tally = { steps: 0, runs: 0, commits: 0, closed: 0, 'waits for a person': 0, events: {} };
  const stepNames = Object.entries(scenario.steps).flatMap(([step, [weight]]) => Array(weight).fill(step));
  const seeds = fc.noShrink(fc.noBias(fc.nat(2 ** 30)));
  const history = fc.array(fc.tuple(fc.noBias(fc.constantFrom(...stepNames)), seeds), { maxLength: 200, size: 'max' });
  const play = (...input) => playHistory(scenario, tally, ...input);
  for (let batch = 0; tally.steps < steps; batch++) {
    await fc.assert(fc.asyncProperty(seeds, history, fc.noBias(fc.boolean()), play), {
      seed: seed + batch,
      numRuns: 5,
      unbiased: true,
      endOnFailure: !shrink,
      includeErrorInReport: true,
    });
  }
  return tally;
}
