import { hasRevertToDo, readyToLand } from '../../../src/core/landing/standing.ts';
import { recordReverted } from '../../../src/core/steering/revert.ts';
import { editTodo } from '../../../src/core/todo/edit.ts';
import { COMMON_STEPS, onTodo } from '../steps.js';
import { BOT, MINUTE, PERSON } from '../world.js';
import { absenceIsDelivered, checkCommit, costIsCounted } from './promises.js';
import { RunWorld } from './world.js';

const anySupervisor = (w) => w.pick(w.supervisors);

const hasLandingToDo = (w, supervisor) =>
  supervisor.isLanding || w.machine.look(BOT, (tx, g) => readyToLand(g, tx.now).length > 0);

/** The simulated code is left as it is, so only the record of a revert is tried here. */
const revert = (w) =>
  w.change(BOT, (tx, g) => hasRevertToDo(g) && recordReverted(tx, g, g.progress.reverting, g.progress.tip));

function finishAnyTurn(w) {
  const supervisor = w.pick(w.supervisors.filter(({ jobs }) => jobs.length));
  return (
    supervisor &&
    w.finish(supervisor, w.pick(supervisor.jobs), {
      error: w.chance(0.15) ? w.pick(['usage_limit', 'agent_failed']) : undefined,
      done: w.chance(0.7),
      passes: w.chance(0.85),
      cost_usd: w.chance(0.95) ? w.pick([0.1, 0.5, 1.5]) : undefined,
      change: w.pick([{}, { file: 'index.js' }, ...['left', 'right', 'left', 'right'].map((side) => ({ side }))]),
    })
  );
}

function everyRunnerLeaves(w) {
  for (const supervisor of [...w.supervisors]) w.restart(supervisor);
  // Sync runs on a schedule. Its first pass may end a lease or a deferral, and so start a wait that is not yet overdue.
  for (const hours of [72, 72]) {
    w.machine.time += hours * 60 * MINUTE;
    w.reconcile();
  }
  absenceIsDelivered(w);
}

const steps = {
  ...COMMON_STEPS,
  time: [5, (w) => Object.assign(w.machine, { time: w.machine.time + w.pick([1, 5, 10, 50, 300]) * MINUTE })],
  start: [26, (w) => w.start(anySupervisor(w))],
  finish: [24, finishAnyTurn],
  land: [24, (w, supervisor = anySupervisor(w)) => hasLandingToDo(w, supervisor) && supervisor.stepLander()],
  kill: [2, (w) => w.restart(anySupervisor(w))],
  recover: [2, (w) => w.freeAbandonedTurns()],
  revert: [2, revert],
  leave: [1, everyRunnerLeaves],
  push: [1, (w) => w.git.refs.set(w.intoRef, w.git.commitOn(w.tip, { file: 'index.js' }))],
  add_check: [2, (w) => onTodo(w, PERSON, (tx, g, todo) => editTodo(tx, g, todo, { checks: ['test', 'lint'] }))],
  merge: [1, (w) => w.mergeHandover()],
};

/** Everybody does their part once. */
async function fairRound(w, isPersonPresent, step) {
  if (isPersonPresent) w.mergeHandover();
  await step('reconcile', () => w.reconcile());
  await step('recover', () => w.freeAbandonedTurns());
  await step('revert', () => revert(w));
  for (const supervisor of w.supervisors) {
    await step('start', () => w.start(supervisor));
    for (const job of [...supervisor.jobs])
      await step('finish', () => w.finish(supervisor, job, { done: true, passes: true, cost_usd: 0.1, change: {} }));
    for (let tries = 0; tries < 20 && hasLandingToDo(w, supervisor); tries++)
      await step('land', () => supervisor.stepLander());
  }
}

export const run = { World: RunWorld, steps, checkCommit, checkState: costIsCounted, fairRound };
