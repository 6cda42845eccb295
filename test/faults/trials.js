// Each trial throws at the first broken promise, and otherwise returns what it saw.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Site } from './site.js';

/** The state holds each acknowledged write once, at the revision that was promised, and nothing else. */
async function audit(site, places, acknowledged) {
  const { todos, revision } = await site.ok('first', 'todo', 'list');
  assert.deepEqual(todos.map(({ title }) => title).sort(), acknowledged.map(({ todo }) => todo.title).sort());
  const history = site.git('first', 'rev-list', revision).split('\n');
  assert.deepEqual(history.slice(0, -2).sort(), acknowledged.map((write) => write.revision).sort());
  await site.ok('first', 'verify');
  for (const place of new Set(['first', 'remote.git', ...places])) {
    if (!existsSync(site.path(place))) continue;
    assert.equal(site.git(place, 'for-each-ref', 'refs/loopx/waiting'), '', 'a ticket was left');
    await site.packed(place);
    site.git(place, 'fsck', '--strict');
  }
}

/**
 * `writers` processes add Todos at once, each one after another: `writes` times, or until all together have
 * made `total`, after which nothing more is counted. With `apart`, each has a clone of its own. With
 * `seconds`, they write for that long. The first clone's every fetch and push takes `latency` seconds longer.
 */
export function crowd({
  writers,
  apart,
  remote = true,
  writes = Infinity,
  total = Infinity,
  seconds = Infinity,
  latency,
}) {
  return Site.with({ remote }, async (site) => {
    const places = Array.from({ length: writers }, (_, n) => (apart ? site.clone(`clone-${n}`) : 'first'));
    for (const [key, program] of latency
      ? Object.entries({ uploadpack: 'upload-pack', receivepack: 'receive-pack' })
      : [])
      site.git(places[0], 'config', `remote.origin.${key}`, `sleep ${latency}; git ${program}`);
    const began = performance.now();
    const elapsed = () => (performance.now() - began) / 1000;
    let made = 0;
    const write = async (place, writer) => {
      const done = [];
      while (done.length < writes && made < total && elapsed() < seconds) {
        const start = elapsed();
        const answer = await site.ok(place, 'todo', 'add', `Write ${done.length} of writer ${writer}`);
        done.push({ ...answer, took: elapsed() - start, at: elapsed(), counted: ++made <= total });
      }
      return done;
    };
    const ends = await Promise.allSettled(places.map(write));
    const each = ends.map((end) => end.value ?? assert.fail(end.reason));
    const span = Math.max(...each.flat().map(({ at, counted }) => (counted ? at : 0)));
    await audit(site, places, each.flat());
    const counts = each.map((done) => done.filter(({ counted }) => counted).length);
    const counted = counts.reduce((sum, count) => sum + count);
    return {
      writes: each.flat().length,
      counted,
      perSecond: counted / span,
      fewest: Math.min(...counts),
      most: Math.max(...counts),
      slowestSeconds: Math.max(...each.flat().map(({ took }) => took)),
    };
  });
}

/** One process writes, while the user's `git gc` and `git repack -ad` run by turns without a pause. */
export function besideGc({ writes }) {
  return Site.with({ remote: false }, async (site) => {
    const acknowledged = [];
    let [repacks, writing] = [0, true];
    const repack = async () => {
      for (; writing; repacks++) {
        const args = repacks % 2 ? ['gc', '--quiet'] : ['repack', '-adq'];
        await once(spawn('git', args, { cwd: site.path('first'), env: site.env, stdio: 'ignore' }), 'close');
      }
    };
    const repacking = repack();
    try {
      for (let n = 0; n < writes; n++) acknowledged.push(await site.ok('first', 'todo', 'add', `Write ${n}`));
    } finally {
      writing = false;
      await repacking;
    }
    await audit(site, [], acknowledged);
    return { writes, repacks };
  });
}

/** The process and all that it started. A push has a process group of its own, so a group's kill would miss it. */
function familyOf(pid) {
  const file = `/proc/${pid}/task/${pid}/children`;
  try {
    return [pid, ...readFileSync(file, 'utf8').split(' ').filter(Boolean).map(Number).flatMap(familyOf)];
  } catch {
    return [pid];
  }
}

/** Kills loopx alone, so that its git runs on, or `whole`, with its git. Only Linux lists a process's children. */
function kill(pid, whole) {
  for (const each of whole ? [...familyOf(pid), -pid] : [pid]) {
    try {
      process.kill(each, 'SIGKILL');
    } catch {
      // It has ended already.
    }
  }
}

/** Sends SIGKILL to `count` writes at random moments, and repeats each with its operation id. */
export function kills({ count, remote, seed = 1 }) {
  return Site.with({ remote }, async (site) => {
    let state = seed;
    const random = () => {
      state = (state * 48_271) % 2_147_483_647;
      return state / 2_147_483_647;
    };
    const seen = { killed: 0, landedUnacknowledged: 0, refLocksLeft: 0, queueTicketsLeft: 0 };
    const acknowledged = [];
    const left = (pattern, ...folder) =>
      existsSync(site.path(...folder))
        ? readdirSync(site.path(...folder), { recursive: true }).filter((name) => pattern.test(name)).length
        : 0;
    let span = 200;
    for (let n = 0; seen.killed < count; n++) {
      // A second clone's write makes the next one fetch, and go round again.
      if (remote && n % 5 === 4)
        acknowledged.push(
          await site.ok(existsSync(site.path('rival')) ? 'rival' : site.clone('rival'), 'todo', 'add', `Rival ${n}`),
        );
      const args = ['todo', 'add', `Write ${n}`, '--op-id', `write-${n}`];
      const { child, answer } = site.start('first', args, { detached: true });
      await Promise.race([sleep(span * (0.3 + 0.7 * random())), answer]);
      if (child.exitCode === null) kill(child.pid, n % 3 > 0);
      const first = await answer;
      // The aim follows the machine's speed, so that about one kill in six comes too late.
      span *= first ? 0.85 : 1.035;
      if (child.signalCode) seen.killed++;
      seen.refLocksLeft += left(/\.lock$/, 'first', '.git', 'refs') + left(/\.lock$/, 'remote.git', 'refs');
      seen.queueTicketsLeft += left(/./, 'first', '.git', 'loopx', 'queue');
      if (first) assert.ok(first.ok, JSON.stringify(first));
      const repeat = first ?? (await site.ok('first', ...args));
      if (!repeat.changed) seen.landedUnacknowledged++;
      acknowledged.push(repeat);
    }
    // A kill may have hit the packing, which is then left alone for ten minutes. Its next try must succeed.
    rmSync(site.path('first', '.git', 'loopx', 'packing'), { force: true });
    acknowledged.push(await site.ok('first', 'todo', 'add', 'Last write'));
    await audit(site, [], acknowledged);
    assert.ok(site.objects('first').packs < 40);
    return seen;
  });
}
