import { strict as assert } from 'node:assert';
import fc from 'fast-check';
import { eventSentence } from '../../src/core/events/events.ts';
import { answerGate, choicesOf } from '../../src/core/gate/answer.ts';
import { openGates } from '../../src/core/gate/blocking.ts';
import { resumeGoal } from '../../src/core/goal/status.ts';
import { goalStatus } from '../../src/core/status.ts';
import { addTodo } from '../../src/core/todo/edit.ts';
import { seededRandom } from '../support/machine.js';
import { checkPromises, cloneIsBackup, sayingIsNotDoing } from './promises.js';
import { STEP_NAMES, take } from './steps.js';
import { BOT, PERSON, World } from './world.js';

/** From here on everybody does their part, and the person does too if `present`. Gives how the Goal ended. */
function runFairly(w, present, step) {
  for (const tree of w.trees) tree.actor.skew = 0;
  w.happened.add('release:v1');
  // An effect that nobody can bring about ends in a Gate, whose answer is then to make it possible.
  const relent = (gate) => gate?.origin?.kind === 'stuck' && w.happened.add('release:never');
  for (let round = 0; round < 300; round++) {
    for (const pull of w.pulls) {
      if (pull.ci === 'pending') pull.ci = 'passed';
      else if (present && pull.state === 'open') w.merge(pull);
    }
    if (present) w.openMissingPulls();
    step('reconcile', () => w.reconcile());
    for (const tree of w.trees.slice(0, 3)) {
      const turn = step('start', () => w.start(tree, true)).result?.turn;
      if (turn?.kind === 'replan')
        step('add', () => w.change(tree.actor, (tx, g) => addTodo(tx, g, { title: 'Mend it' })));
      if (turn?.kind === 'audit') step('audit', () => w.audit(tree.actor, true));
      else if (turn) step('finish', () => w.finish(tree, { done: true, changed: true, pushed: true, passes: true }));
    }
    const status = w.machine.look(BOT, goalStatus);
    if (status.status === 'closed') return 'closed';
    if (!present && status.next_actor.kind === 'user' && status.mode !== 'quota_exhausted') return 'waits for a person';
    const answer = (tx, g) => {
      const [gate] = openGates(g);
      relent(gate);
      const choice = gate && (gate.origin?.kind === 'wait' ? 'drop' : choicesOf(gate)[0]);
      return gate ? answerGate(tx, g, gate, { choice, via: 'cli' }) : resumeGoal(tx, g);
    };

    if (present) step('answer', () => w.change(PERSON, answer));
    w.machine.time += 5 * 3_600_000;
  }
  const { mode, stopped_at } = w.machine.look(BOT, goalStatus);
  return assert.fail(`A fair run did not end: ${mode}, ${stopped_at}`);
}

/** Plays seeded histories until `steps` steps have been checked. Throws, with the history that led there, if a promise breaks. */
export function simulate({ seed, steps, shrink = false }) {
  const tally = { steps: 0, runs: 0, commits: 0, closed: 0, 'waits for a person': 0 };
  const seeds = fc.noShrink(fc.noBias(fc.nat(2 ** 30)));
  const history = fc.array(fc.tuple(fc.noBias(fc.constantFrom(...STEP_NAMES)), seeds), { maxLength: 200, size: 'max' });
  const play = (start, moves, present) => {
    const random = seededRandom();
    random.seed(start);
    const w = new World(random);
    let before = w.stored;
    const story = [];
    w.machine.onCommit = (tx) => {
      story.push(`${tx.now} ${w.step}: ${tx.events.map(eventSentence).join('; ')}`);
      sayingIsNotDoing(w, tx, before);
      before = w.stored;
    };
    const step = (name, act) => {
      w.step = name;
      const outcome = act();
      checkPromises(w);
      tally.steps++;
      return outcome;
    };
    try {
      for (const [name, own] of moves) {
        random.seed(own);
        step(name, () => take(w, name));
      }
      tally[runFairly(w, present, step)]++;
      cloneIsBackup(w.machine, w.machine.freshClone());
    } catch (error) {
      throw new Error(
        `${error.message}\nUnder done_when ${w.doneWhen}, the last commits were:\n${story.slice(-25).join('\n')}`,
        { cause: error },
      );
    }
    tally.runs++;
    tally.commits += w.machine.commits;
  };
  for (let batch = 0; tally.steps < steps; batch++) {
    fc.assert(fc.property(seeds, history, fc.noBias(fc.boolean()), play), {
      seed: seed + batch,
      numRuns: 10,
      unbiased: true,
      endOnFailure: !shrink,
      includeErrorInReport: true,
    });
  }
  return tally;
}
