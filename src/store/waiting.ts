/**
 * The line in which clones wait to write when they keep losing races. Without it a clone that is far from the remote,
 * or unlucky, could lose for ever. A place in line is a ticket: a ref on the remote that lasts until its write lands.
 * The line only orders tries. The compare-and-swap alone keeps the state safe.
 */
import { join } from 'node:path';
import { pushesWhereItFetches } from '../git/address.ts';
import { push, type RefUpdate, wasBusy } from '../git/push.ts';
import type { Repo } from '../git/repo.ts';
import { sleep } from '../system/lock.ts';
import { readCache, writeCache } from './cache.ts';

/** A ticket is named `NUMBER-ID-MS`. Tickets are served by name, and MS is how long its holder needs for one try. */
const TICKETS = 'refs/loopx/waiting/';
const TICKET = /refs\/loopx\/waiting\/\d{9}-\w+-\d+$/gm;
const numberOn = (ticket: string) => Number.parseInt(ticket.slice(TICKETS.length), 10);
const tryMsOn = (ticket: string) => Number(ticket.slice(ticket.lastIndexOf('-') + 1));

/** A clone that always wins would never learn that others wait. So in a run of writes, it looks now and then. */
const LOOK = { everyWrites: 6, atMostEveryMs: 700, runEndsAfterMs: 10_000 };
/** A line that has not moved for this long has a dead writer at its front. */
const STALLED = { leastMs: 3000, tries: 4, mostMs: 15_000 };
/** How long a remote that refuses tickets is not asked again. */
const REFUSED_MS = 86_400_000;

/** What one write of a clone passes on to the next. */
interface Note {
  wroteAt?: number;
  lookedAt?: number;
  writesSinceLook: number;
  sawOthers?: boolean;
  refusedAt?: number;
}

const since = (time = 0) => Math.abs(Date.now() - time);

/** One write's place in the line. */
export class WaitingLine {
  private readonly file: string;
  private readonly note: Note;
  private ticket?: string;
  /** The tickets of other writers, in order, as they were last seen. */
  private others: string[] = [];
  /** How long the last look at the line took. */
  private lookMs = 0;

  constructor(
    private readonly repo: Repo,
    private readonly remote: string,
  ) {
    this.file = join(repo.home, 'waiting');
    this.note = JSON.parse(readCache(this.file) ?? '{"writesSinceLook":0}');
    if (since(this.note.wroteAt) > LOOK.runEndsAfterMs)
      Object.assign(this.note, { writesSinceLook: 0, sawOthers: false });
  }

  /** A ticket points at the state, and so would publish it if it were pushed to another repository. */
  private get isUsable() {
    return since(this.note.refusedAt) > REFUSED_MS && pushesWhereItFetches(this.repo, this.remote);
  }

  /** Whether others are known to wait. Most writes have no reason to ask the remote. */
  async othersWait(): Promise<boolean> {
    const { sawOthers, writesSinceLook, lookedAt } = this.note;
    const isDue = writesSinceLook >= LOOK.everyWrites && since(lookedAt) >= LOOK.atMostEveryMs;
    if (this.isUsable && (sawOthers || isDue)) await this.look();
    return this.others.length > 0;
  }

  /** Takes a ticket, if this write has none, and waits until it is first. False if the remote takes no tickets. */
  async waitForTurn(head: string, tryMs = 3 * this.lookMs): Promise<boolean> {
    if (!this.ticket && !(this.isUsable && (await this.takeTicket(head, tryMs)))) return false;
    const began = Date.now();
    let [movedAt, front, atFirst, toRemove] = [began, '', 0, 1];
    for (;;) {
      await this.look();
      const ahead = this.others.filter((other) => other < (this.ticket as string));
      const [first] = ahead;
      if (!first) return true;
      if (first !== front) [movedAt, front] = [Date.now(), first];
      const tryAtFrontMs = Math.max(tryMsOn(first), 3 * this.lookMs);
      const patience = Math.min(Math.max(STALLED.leastMs, STALLED.tries * tryAtFrontMs), STALLED.mostMs);
      // Those further back wait longer, so that the first live writer is the one to clear the line.
      if (since(movedAt) > patience + 100 * ahead.length) {
        // The writer may only be slow, so those behind it keep their places. Many dead ones still go in a few steps.
        if (!(await this.removeTickets(ahead.slice(0, toRemove))) || toRemove >= ahead.length) return true;
        toRemove *= 4;
        continue;
      }
      atFirst ||= ahead.length;
      const turnMs = (since(began) + 100) / (Math.max(0, atFirst - ahead.length) + 1);
      await sleep(Math.min(Math.max(this.lookMs, 0.6 * turnMs * (ahead.length - 1), since(movedAt) / 8), 2000));
    }
  }

  /** The deletion of this write's ticket, for the push that makes the write. */
  get leaving(): RefUpdate[] {
    return this.ticket ? [{ ref: this.ticket }] : [];
  }

  /** Ends the write. `pushed` says that `leaving` went with a push that landed. */
  async leave(pushed: boolean) {
    if (this.ticket && !pushed) await this.removeTickets([this.ticket]);
    this.note.writesSinceLook++;
    writeCache(this.file, JSON.stringify({ ...this.note, wroteAt: Date.now() }));
  }

  /** A remote that does not answer shows no line. */
  private async look() {
    const began = Date.now();
    const listing = await this.repo.git.maybe(['ls-remote', '--', this.remote, `${TICKETS}*`], { network: true });
    this.others = (listing?.match(TICKET) ?? []).filter((ticket) => ticket !== this.ticket).sort();
    Object.assign(this.note, { lookedAt: Date.now(), writesSinceLook: 0, sawOthers: this.others.length > 0 });
    this.lookMs = since(began);
  }

  /**
   * Takes the last place that is known. A write that has not seen the line gets number 1, as it has lost races already.
   */
  private async takeTicket(head: string, tryMs: number): Promise<boolean> {
    const number = (Math.max(0, ...this.others.map(numberOn)) + 1) % 1e9;
    const id = Math.random().toString(36).slice(2, 10).padEnd(8, '0');
    const ref = `${TICKETS}${String(number).padStart(9, '0')}-${id}-${Math.round(tryMs)}`;
    const taken = await this.send([{ ref, to: head }]);
    if (taken) this.ticket = ref;
    return taken;
  }

  private removeTickets(tickets: string[]) {
    return this.send(tickets.map((ref) => ({ ref })));
  }

  private async send(updates: RefUpdate[]): Promise<boolean> {
    const pushed = await push(this.repo, this.remote, updates);
    if ([...pushed.rejected.values()].some((verdict) => !wasBusy(verdict))) this.note.refusedAt = Date.now();
    return pushed.ok;
  }
}
