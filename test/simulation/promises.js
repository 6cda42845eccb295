// The six promises, judged against what really happened in the world.
import { strict as assert } from 'node:assert';
import { decide } from '../../src/core/decision.ts';
import { goalStatus } from '../../src/core/status.ts';
import { startTurn } from '../../src/core/turn/start.ts';
import { GOAL } from './machine.js';
import { BOT, LANES } from './world.js';

function noSilentWait(w, status, g) {
  if (status.status === 'closed') return;
  assert.notEqual(status.mode, 'blocked_health', `No silent wait: ${status.stopped_at}`);
  assert(
    status.stopped_at && status.waiting_on.length && status.next_actor.who && status.next_actor.action,
    'No silent wait: status names nobody',
  );
  for (const gate of g.gates.values()) {
    if (gate.status !== 'open' || status.waiting_on.length >= 50) continue;
    const shown = status.waiting_on.find(({ kind, id }) => kind === 'gate' && id === gate.id)?.delivery?.status;
    assert.equal(
      shown,
      w.posted.has(`gate:${gate.id}`) ? 'delivered' : 'undelivered',
      'No silent wait: a question is missing, or its delivery is wrong',
    );
  }
}

/** Watches each commit for Todos that it completes. `before` is the Goal as the commit found it. */
export function sayingIsNotDoing(w, tx, before) {
  const g = tx.state.goals.get(GOAL);
  for (const todo of tx.archive.get(GOAL)?.values() ?? []) {
    if (todo?.status !== 'done' || !before.todos.has(todo.id) || todo.repair) continue;
    const tree = todo.evidence.find(({ check }) => check)?.tree;
    assert(
      todo.checks.length === 0 || (w.passing.has(tree) && (todo.code?.tree ?? tree) === tree),
      'Saying is not doing: done without a passing check on its code',
    );
    for (const { todo: id, condition } of before.effects.values()) {
      assert(
        id !== todo.id || !condition.startsWith('release:') || w.happened.has(condition),
        'Saying is not doing: done without its effect',
      );
    }
    assert(!todo.code || w.doneWhen === 'validated' || todo.code.pushed, 'Saying is not doing: done but not pushed');
    const merged = w.pulls.some(({ state, commits }) => state === 'merged' && commits.includes(todo.code?.commit));
    assert(!todo.code || w.doneWhen !== 'merged' || merged, 'Saying is not doing: done but not merged');
    const asked = [...before.gates.values()].find(
      ({ id, kind, blocks, origin }) =>
        kind === 'user_gate' &&
        !origin &&
        blocks.includes(todo.id) &&
        !g.gates.get(id).answer &&
        before.gates.get(id).status === 'open',
    );
    assert(!asked || w.step === 'answer', 'Saying is not doing: done behind an open Gate');
  }
  if (g.goal.outcome !== 'achieved') return;
  const confirmed = [...g.gates.values()].some(
    ({ origin, answer }) => origin?.kind === 'acceptance' && answer?.choice === 'approve',
  );
  assert(
    g.todos.size === 0 && w.auditPassed && (g.goal.acceptance[0].check || confirmed),
    'Saying is not doing: the Goal closed unproven',
  );
}

function waitingIsFree(w) {
  const { machine } = w;
  // A write settles the state, so a second look at the same moment has nothing to record.
  const saved = {
    files: new Map(machine.files),
    snapshot: machine.snapshot,
    follower: machine.follower,
    commits: machine.commits,
    onCommit: machine.onCommit,
  };
  machine.onCommit = undefined;
  machine.write(BOT, () => undefined);
  const actor = { kind: 'agent', id: w.pick(LANES) };
  const { wrote } = machine.write(
    actor,
    (tx, g) => decide(tx, g, g.agents.get(actor.id)).should_run || startTurn(tx, g, { id: 'idle', known: [] }),
  );
  assert(!wrote, 'Waiting is free: an idle wake-up wrote');
  Object.assign(machine, saved);
}

export function cloneIsBackup(machine, clone) {
  assert.deepEqual([...clone.faults, ...clone.violations], [], 'A clone is a backup: it cannot read the state');
  assert.equal(clone.records.size, machine.snapshot.records.size, 'A clone is a backup: it has other records');
  for (const [path, json] of machine.snapshot.records)
    assert.equal(clone.records.get(path), json, `A clone is a backup: ${path} differs`);
}

/** "One truth" and "Identity is explicit" are also asserted where a claim is granted, a turn ends or an impostor acts. */
export function checkPromises(w) {
  // A step that changed neither the state nor the time leaves the last verdict standing.
  const moment = `${w.machine.commits} ${w.machine.time}`;
  if (moment === w.judged) return;
  w.judged = moment;
  w.machine.look(BOT, (tx, g) => {
    noSilentWait(w, goalStatus(tx, g), g);
    assert.deepEqual([...g.agents.keys()].sort(), LANES.toSorted(), 'Identity is explicit: a lane appeared');
    const turns = [...g.agents.values()].flatMap(({ turn }) =>
      turn?.todo && !turn.fenced && !turn.completed && g.todos.get(turn.todo)?.epoch === turn.epoch ? turn.todo : [],
    );
    assert.equal(new Set(turns).size, turns.length, 'One truth: two turns may write one Todo back');
  });
  waitingIsFree(w);
  cloneIsBackup(w.machine, w.machine.follower);
}
