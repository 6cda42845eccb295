import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sleep, withLock } from '../../src/system/lock.ts';
import { world } from '../support/world.js';

const newQueue = () => join(world().root, 'loopx', 'queue');

test('work runs one at a time, in the order of arrival, also after a failure', async () => {
  const queue = newQueue();
  const steps = [];
  const work = async (n) => {
    steps.push(`in ${n}`);
    await sleep(5);
    steps.push(`out ${n}`);
    if (n === 1) throw new Error('failed');
  };
  const numbers = [...Array(12).keys()];
  await Promise.allSettled(numbers.map((n) => withLock(queue, () => work(n))));
  expect(steps).toEqual(numbers.flatMap((n) => [`in ${n}`, `out ${n}`]));
  expect(readdirSync(queue)).toEqual([]);
});

test("a dead process's ticket, and an old one whose process id was reused, hold nobody up", async () => {
  const queue = newQueue();
  mkdirSync(queue, { recursive: true });
  const [dead, reused] = [`000000000001-${spawnSync('git', ['--version']).pid}`, `000000000002-${process.pid}`];
  for (const name of [dead, reused]) writeFileSync(join(queue, name), '');
  utimesSync(join(queue, reused), 1, 1);
  expect(await withLock(queue, async () => readdirSync(queue))).toEqual([`000000000003-${process.pid}`]);
});

test('waiters go on when the queue is deleted under them', async () => {
  const queue = newQueue();
  const first = withLock(queue, () => sleep(20).then(() => rmSync(queue, { recursive: true })));
  expect(await Promise.all([first, withLock(queue, async () => 'ran')])).toEqual([undefined, 'ran']);
});
