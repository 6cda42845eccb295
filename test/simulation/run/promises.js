// What `loopx run` promises about landing and limits, judged against the code remote and the host's bill.
import { strict as assert } from 'node:assert';
import { checksOf } from '../../../src/core/checks.ts';
import { goalStatus } from '../../../src/core/status.ts';
import { GOAL } from '../machine.js';
import { BOT } from '../world.js';
import { trailersOf } from './git.js';

const CENT = 0.01;

const offersOn = (w, tip) =>
  w.git.history(tip).flatMap(({ id, message }) => {
    const [, todo, turn] = trailersOf(message);
    return todo ? { id, todo, turn } : [];
  });

/** A lander is about to move `into`. */
export function checkPush(w, to) {
  assert(w.git.contains(to, w.tip), 'Only forward: into lost a commit');
  const [g, offers] = [w.stored, offersOn(w, to)];
  assert.equal(new Set(offers.map(({ turn }) => turn)).size, offers.length, 'Exactly once: the same work landed again');
  for (const { todo: id, turn } of offers.filter((offer) => !w.git.contains(w.tip, offer.id))) {
    const todo = g.todos.get(id);
    assert(todo?.status === 'in_review' && todo.code.turn === turn, 'Exactly once: work landed that is not on offer');
    const unchecked = checksOf(g, todo).filter((check) => !w.passed.get(to)?.includes(check));
    assert.deepEqual(unchecked, [], 'Only checked code: into moved to a commit on which a check had not passed');
  }
}

/** A job has started a turn, on the commit `base`. */
export function checkStart(w, turn, base) {
  if (turn.kind === 'audit') return;
  const [tx, g] = w.machine.draft(BOT);
  const { budget_usd = Number.POSITIVE_INFINITY, max_turns } = g.goal;
  const open = [...g.agents.values()].flatMap((agent) => (agent.turn && !agent.turn.charged ? agent.turn : []));
  const reserved = open.reduce((sum, { reserved_usd = 0 }) => sum + reserved_usd, 0);
  assert(w.billedUsd < budget_usd, 'Within the budget: a turn started after it was spent');
  assert(w.billedUsd + reserved < budget_usd + CENT, 'Within the budget: open turns may spend more than is left');
  assert(w.machine.time >= w.limitedUntil, 'A limit is a wait: a turn started before the reset');
  assert((w.turnsOn.get(turn.todo) ?? 0) < max_turns, 'Turns are bounded: a Todo had more than max_turns, unasked');
  const landed = offersOn(w, base);
  for (const id of g.todos.get(turn.todo)?.depends_on ?? []) {
    const { status, code } = g.todos.get(id) ?? tx.finished(g, id);
    const isThere = status === 'done' && (!code || landed.some((offer) => offer.turn === code.turn));
    assert(
      isThere || ['dropped', 'superseded'].includes(status),
      'From landed work: a Todo started without its dependency',
    );
  }
}

export function limitIsNoFailure(before, after, fault) {
  const leftHalfPlan = [...before.agents.values()].some(({ turn }) => turn?.kind === 'replan' && turn.changed_plan);
  const counts = ({ todos, progress, gates }) => ({
    todos: [...todos.values()].map(({ strikes, turns }) => [strikes, turns]),
    // A plan that changed during the turn starts this count again.
    idle: Math.max(progress.idle_turns, before.progress.idle_turns),
    replan: leftHalfPlan || progress.replan,
    gates: gates.size,
  });
  assert(!fault, 'A limit is a wait: it counted against the machine');
  assert.deepEqual(counts(after), counts(before), 'A limit is a wait: it counted as a failure');
}

export function checkCommit(w, tx, before) {
  const g = tx.state.goals.get(GOAL);
  assert(w.git.contains(g.progress.tip, before.progress.tip), 'Only forward: the recorded tip went back');
  assert(w.git.contains(w.tip, g.progress.tip), 'Only forward: into lacks the recorded tip');
  for (const todo of tx.archive.get(GOAL)?.values() ?? []) {
    w.turnsOn.delete(todo?.id);
    if (todo?.status !== 'done' || !todo.code || !before.todos.has(todo.id)) continue;
    const landed = offersOn(w, w.tip).find(({ turn }) => turn === todo.code.turn);
    assert(landed && landed.id === todo.code.merged, 'Exactly once: a Todo is done, and into does not hold its work');
  }
  for (const { id, origin, status, blocks } of g.gates.values()) {
    const wasLookedAt =
      ['turns', 'stuck'].includes(origin?.kind) && status !== 'open' && before.gates.get(id)?.status !== status;
    if (wasLookedAt) for (const todo of blocks) w.turnsOn.delete(todo);
  }
}

export function costIsCounted(w, { goal, progress }) {
  if (goal.status === 'closed') return;
  const { cost_usd = 0, estimated_usd = 0 } = progress.usage ?? {};
  assert(
    Math.abs(cost_usd - estimated_usd - w.billedUsd) < CENT,
    'Within the budget: the total is not what was billed',
  );
}

/** Every runner has been gone for days, and sync has run. */
export function absenceIsDelivered(w) {
  const { status, waiting_on, stopped_at } = w.machine.look(BOT, goalStatus);
  const isTold = waiting_on.some(({ delivery }) => delivery?.status === 'delivered');
  assert(status !== 'active' || isTold, `No silent wait: every runner has gone, and nobody is told (${stopped_at})`);
}
