import { existsSync, mkdirSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf } from '../core/errors.ts';
import { storageError } from '../git/git.ts';

export const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** Not a number for a file that is gone. A time in the future counts as old, since the clock must have been set back. */
export const ageOf = (file: string) =>
  Math.abs(Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Number.NaN));

/** A ticket's owner touches it every two seconds. Its process id alone may name a zombie, or have been reused. */
const STALE_TICKET_MS = 20_000;

/** One level at a time: on a read-only disk, a recursive `mkdir` reports that the folder is missing. */
export function makeFolder(path: string) {
  if (existsSync(path)) return;
  makeFolder(dirname(path));
  try {
    mkdirSync(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
}

const ticketsIn = (queue: string) =>
  readdirSync(queue)
    .filter((name) => /^\d+-\d+$/.test(name))
    .sort();

/** Takes the last place. Whoever holds a later number by then may not have seen this one, so it is drawn again. */
function takeTicket(queue: string): string {
  for (;;) {
    makeFolder(queue);
    const number = Number.parseInt(ticketsIn(queue).at(-1) ?? '0', 10) + 1;
    const ticket = `${String(number).padStart(12, '0')}-${process.pid}`;
    writeFileSync(join(queue, ticket), '');
    if (ticketsIn(queue).at(-1) === ticket) return ticket;
    rmSync(join(queue, ticket), { force: true });
  }
}

/**
 * Makes the processes of one clone take turns, first come first served, instead of race. `queue` is a folder of
 * numbered tickets. Safety never rests on it: that is the compare-and-swap's job.
 */
export async function withLock<T>(queue: string, work: () => Promise<T>): Promise<T> {
  let mine: string | undefined;
  const heartbeat = setInterval(() => {
    try {
      if (mine) utimesSync(join(queue, mine), new Date(), new Date());
    } catch {
      // Somebody took it for stale. A waiter draws a new one.
    }
  }, 2000);
  try {
    for (;;) {
      let place: number;
      try {
        mine ??= takeTicket(queue);
        const tickets = ticketsIn(queue);
        const [first = ''] = tickets;
        place = tickets.indexOf(mine);
        if (place === 0) break;
        if (place < 0) mine = undefined;
        else if (!isAlive(Number(first.split('-')[1])) || ageOf(join(queue, first)) > STALE_TICKET_MS)
          rmSync(join(queue, first), { force: true });
      } catch (error) {
        if (!mine || (error as NodeJS.ErrnoException).code !== 'ENOENT') throw storageError(messageOf(error));
        [mine, place] = [undefined, 0];
      }
      await sleep(Math.min(4 * Math.max(place, 0) ** 2, 100));
    }
    return await work();
  } finally {
    clearInterval(heartbeat);
    if (mine) rmSync(join(queue, mine), { force: true });
  }
}

/**
 * Git holds a ref's lock for milliseconds. One that lasts for seconds was left by a killed process, and blocks every
 * retry. A writer that was merely this slow may have lost its lock, and so reads the ref back before it answers.
 */
export const STALE_REF_LOCK_MS = 5000;

/** Waits out the locks on our refs that git's message names, and removes those that stay. Returns whether it named any. */
export async function clearRefLock(stderr: string): Promise<boolean> {
  const named = [...stderr.matchAll(/Unable to create '(.*refs\/(?:.+\/)?loopx\/[\w/-]+\.lock)': File exists/g)];
  for (const [, file = ''] of named) {
    for (let waited = 0; ageOf(file) < STALE_REF_LOCK_MS && waited < STALE_REF_LOCK_MS; waited += 50) await sleep(50);
    try {
      if (ageOf(file) >= STALE_REF_LOCK_MS) rmSync(file, { force: true });
    } catch (error) {
      throw storageError(messageOf(error));
    }
  }
  return named.length > 0;
}
