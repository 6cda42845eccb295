// The promises that hold in any world, judged against what really happened in it.
import { strict as assert } from 'node:assert';
import { goalStatus } from '../../src/core/status.ts';
import { BOT } from './world.js';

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

function waitingIsFree(w) {
  const wrote = w.machine.withoutKeeping(() => {
    // A write settles the state, so a second look at the same moment has nothing to record.
    w.machine.write(BOT, () => undefined);
    return w.wakeUpIdly().wrote;
  });
  assert(!wrote, 'Waiting is free: an idle wake-up wrote');
}

export function cloneIsBackup(machine, clone) {
  assert.deepEqual([...clone.faults, ...clone.violations], [], 'A clone is a backup: it cannot read the state');
  assert.equal(clone.records.size, machine.snapshot.records.size, 'A clone is a backup: it has other records');
  for (const [path, json] of machine.snapshot.records)
    assert.equal(clone.records.get(path), json, `A clone is a backup: ${path} differs`);
}

function oneTruth(g) {
  const turns = [...g.agents.values()].flatMap(({ turn }) =>
    turn?.todo && ['open', 'lapsed'].includes(turn.state) && g.todos.get(turn.todo)?.epoch === turn.epoch
      ? turn.todo
      : [],
  );
  assert.equal(new Set(turns).size, turns.length, 'One truth: two turns may write one Todo back');
}

/** Reading YAML is the dearest part of a step, so the other clone fetches only after this many commits. */
const COMMITS_PER_FETCH = 12;

/** "One truth" and "Identity is explicit" are also asserted where a claim is granted, a turn ends or an impostor acts. */
export function checkPromises(w, checkState) {
  const { machine } = w;
  // A step that changed neither the state nor the time leaves the last verdict standing.
  const moment = `${machine.commits} ${machine.time}`;
  if (moment === w.judged) return;
  w.judged = moment;
  machine.look(BOT, (tx, g) => {
    noSilentWait(w, goalStatus(tx, g), g);
    oneTruth(g);
    checkState(w, g);
  });
  waitingIsFree(w);
  if (machine.commitsSinceFetch >= COMMITS_PER_FETCH) cloneIsBackup(machine, machine.fetch());
}
