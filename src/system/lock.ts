/**
 * A lock between the processes of one clone. It is a folder of numbered tickets, and the lowest one holds it. The state
 * is never at risk if it fails: that is the job of the compare-and-swap.
 */
import { readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import { messageOf } from '../core/errors.ts';
import { ageOf, makeFolder } from './files.ts';
import { storageError } from './storage-error.ts';

export const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** A ticket's owner touches it this often. Its process id alone may name a zombie, or have been given out again. */
const TOUCH_MS = 2000;
const STALE_MS = 20_000;

/** The tickets of this process. One that bears our id and is not here is from an earlier start of the same container. */
const ownTickets = new Set<string>();

/** On Windows, a ticket cannot be removed while a waiter reads it. */
const remove = (ticket: string) => rmSync(ticket, { force: true, recursive: true, maxRetries: 5, retryDelay: 10 });

const ticketsIn = (queue: string) =>
  readdirSync(queue)
    .filter((name) => /^\d+-\d+$/.test(name))
    .sort();

/** What the owner wrote on a ticket. Nothing, for one that is gone or still being written. */
function noteOn(ticket: string): { host?: string; isShared?: boolean } | undefined {
  try {
    return JSON.parse(readFileSync(ticket, 'utf8'));
  } catch {
    return undefined;
  }
}

function isAbandoned(ticket: string): boolean {
  if (ownTickets.has(ticket)) return false;
  const pid = Number(basename(ticket).split('-')[1]);
  const isGone = (pid === process.pid || !isAlive(pid)) && (noteOn(ticket)?.host ?? hostname()) === hostname();
  return isGone || ageOf(ticket) > STALE_MS;
}

/** One process's place in a queue. */
class Place {
  private ticket?: string;
  private readonly touching = setInterval(() => this.touch(), TOUCH_MS).unref();

  constructor(
    private readonly queue: string,
    private readonly note: object = {},
  ) {}

  private touch() {
    try {
      if (this.ticket) utimesSync(this.ticket, new Date(), new Date());
    } catch {
      // Another process took it for abandoned. A waiter draws a new one.
    }
  }

  /** Takes the last place. Whoever holds a later number by then may not have seen this one, so it is drawn again. */
  private draw(): string {
    for (;;) {
      makeFolder(this.queue);
      const number = Number.parseInt(ticketsIn(this.queue).at(-1) ?? '0', 10) + 1;
      const name = `${String(number).padStart(12, '0')}-${process.pid}`;
      const ticket = join(this.queue, name);
      writeFileSync(ticket, JSON.stringify({ ...this.note, host: hostname() }));
      if (ticketsIn(this.queue).at(-1) === name) return ticket;
      remove(ticket);
    }
  }

  /** The tickets before this one. Abandoned ones at the front are removed first. */
  ahead(): string[] {
    for (;;) {
      try {
        this.ticket ??= this.draw();
        ownTickets.add(this.ticket);
        const tickets = ticketsIn(this.queue).map((name) => join(this.queue, name));
        const [first = '', place] = [tickets[0], tickets.indexOf(this.ticket)];
        if (place < 0) this.forget();
        else if (isAbandoned(first)) remove(first);
        else return tickets.slice(0, place);
      } catch (error) {
        if (!this.ticket || (error as NodeJS.ErrnoException).code !== 'ENOENT') throw storageError(messageOf(error));
        this.forget();
      }
    }
  }

  private forget() {
    ownTickets.delete(this.ticket ?? '');
    this.ticket = undefined;
  }

  leave() {
    clearInterval(this.touching);
    if (this.ticket) remove(this.ticket);
    this.forget();
  }
}

/** Waits for the lock, first come first served, and holds it during the work. */
export async function withLock<T>(queue: string, work: () => Promise<T>): Promise<T> {
  const place = new Place(queue);
  try {
    for (let ahead = place.ahead(); ahead.length > 0; ahead = place.ahead())
      await sleep(Math.min(4 * ahead.length ** 2, 100));
    return await work();
  } finally {
    place.leave();
  }
}

/**
 * The same, except that work which need not be alone runs beside other such work. `wasBeside` says whether any other was
 * in the queue meanwhile.
 */
export async function withSharedLock<T>(
  queue: string,
  { isAlone, signal }: { isAlone: boolean; signal?: AbortSignal },
  work: () => Promise<T>,
): Promise<{ result: T; wasBeside: boolean }> {
  const place = new Place(queue, { isShared: !isAlone });
  const isInTheWay = (ticket: string) => isAlone || !noteOn(ticket)?.isShared;
  const changedAt = () => statSync(queue, { throwIfNoEntry: false })?.mtimeMs;
  try {
    for (let ahead = place.ahead(); ahead.some(isInTheWay); ahead = place.ahead()) {
      signal?.throwIfAborted();
      await sleep(Math.min(20 * ahead.length, 200));
    }
    const [began, hadCompany] = [changedAt(), ticketsIn(queue).length > 1];
    const result = await work();
    return { result, wasBeside: !isAlone && (hadCompany || changedAt() !== began) };
  } finally {
    place.leave();
  }
}

/** Takes the lock if it is free. Otherwise it gives the `note` that the holder left, and waits for nothing. */
export function tryLock<Note extends object>(
  queue: string,
  note: Note,
): { release(): void } | { holder: Partial<Note> & { host?: string } } {
  const place = new Place(queue, note);
  const [holder] = place.ahead();
  if (!holder) return { release: () => place.leave() };
  place.leave();
  return { holder: (noteOn(holder) ?? {}) as Partial<Note> };
}
