/**
 * No forge makes a comment "unless it exists", and its lists may lag. So syncs take turns to post, and tell each other
 * what they posted, through one ref beside the state branch. Nothing depends on it: where it is lost or cannot be
 * pushed, a sync reads more, and deletes what was posted twice.
 */
import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import type { Session } from '../../app/session/session.ts';
import { same } from '../../core/model.ts';
import { QUIET_FETCH } from '../../git/fetch.ts';
import { push, wasBusy, wordsAbout } from '../../git/push.ts';
import { digest } from '../../system/digest.ts';
import { isAlive, sleep } from '../../system/lock.ts';

const POSTING_REF = 'refs/loopx/posting';

/** A turn that is not renewed within `leaseMs` is over. No sync waits longer than `patienceMs` for its own. */
const POSTING_LEASE = { leaseMs: 60_000, renewMs: 15_000, patienceMs: 300_000 };
const MOST_POSTS = 200;

/** The message of the ref's one commit. */
interface Entries {
  holder?: { id: string; machine: string; pid: number; at: number };
  /** The latest posts: a digest of each one's key, and the id of the comment or the number of the issue. */
  posts: [key: string, id: number][];
  /** For each Goal made from an issue, a digest of how things stood when that issue last needed nothing. */
  settled: Record<string, string>;
}

const thisMachine = () => digest(hostname());

function parse(message: string): Entries {
  try {
    const { holder, posts, settled } = JSON.parse(message);
    return { holder, posts: posts.filter(Array.isArray), settled: { ...settled } };
  } catch {
    return { posts: [], settled: {} };
  }
}

export class PostingLog {
  private entries: Entries = { posts: [], settled: {} };
  /** The commit that the ref was last seen at. */
  private tip?: string | null;
  private readonly id = randomUUID();
  private remote: string | undefined;
  private emptyTree?: string;

  constructor(private readonly session: Session) {
    this.remote = session.store.authority.remote;
  }

  private get isMine() {
    return this.entries.holder?.id === this.id;
  }

  private async read() {
    const { git } = this.session.repo;
    if (!this.remote) return;
    const listed = await git.maybe(['ls-remote', '--', this.remote, POSTING_REF], { network: true });
    if (listed === undefined) this.remote = undefined;
    const tip = listed?.split('\t')[0] || null;
    if (tip === this.tip || !this.remote) return;
    if (tip && !git.blobs([tip])[0]) await git.run([...QUIET_FETCH, '--', this.remote, tip], { network: true });
    const commit = tip ? git.blobs([tip])[0] : '';
    // It has moved on since it was listed. The next push is refused for that, and this is read again.
    if (commit === undefined) return;
    [this.tip, this.entries] = [tip, parse(commit.slice(commit.indexOf('\n\n')))];
  }

  /** Returns whether the ref now holds the entries. After a refusal that is not a lost race, the log is given up. */
  private async write(entries: Entries): Promise<boolean> {
    const { repo } = this.session;
    if (!this.remote) return false;
    this.emptyTree ??= await repo.git.text(['mktree'], { input: '' });
    const who = `loopx <loopx@invalid> ${Math.floor(Date.now() / 1000)} +0000`;
    const input = `tree ${this.emptyTree}\nauthor ${who}\ncommitter ${who}\n\n${JSON.stringify(entries)}\n`;
    const to = await repo.git.text(['hash-object', '-t', 'commit', '-w', '--stdin'], { input });
    const pushed = await push(repo, this.remote, [{ ref: POSTING_REF, from: this.tip ?? null, to }]);
    if (pushed.ok) [this.tip, this.entries] = [to, entries];
    else if (!wasBusy(wordsAbout(pushed, POSTING_REF))) this.remote = undefined;
    return pushed.ok;
  }

  /** Whether another sync is posting. `seenSince` is when its turn was first seen, in case its clock is ahead. */
  private isTaken(seenSince = Date.now()): boolean {
    const { holder } = this.entries;
    if (!holder || this.isMine || (holder.machine === thisMachine() && !isAlive(holder.pid))) return false;
    return Date.now() - Math.min(holder.at, seenSince) < POSTING_LEASE.leaseMs;
  }

  /**
   * Waits for this sync's turn to post, or renews it. `outdated` says that this sync must look again before it posts:
   * it has waited for another, or that one never ended its turn and so may have posted what the log does not hold.
   */
  async takeTurn(): Promise<'outdated' | undefined> {
    const began = Date.now();
    if (this.isMine && began - (this.entries.holder?.at ?? 0) < POSTING_LEASE.renewMs) return;
    let seen = { tip: this.tip, since: began };
    let refusals = 0;
    let hasWaited = false;
    for (let tries = 0; this.remote && refusals < 4 && Date.now() - began < POSTING_LEASE.patienceMs; tries++) {
      if (tries > 0 || !this.isMine) await this.read();
      if (this.tip !== seen.tip) [seen, refusals] = [{ tip: this.tip, since: Date.now() }, 0];
      const holder = { id: this.id, machine: thisMachine(), pid: process.pid, at: Date.now() };
      if (this.isTaken(seen.since)) hasWaited = true;
      else {
        const isSeizing = !!this.entries.holder && !this.isMine;
        if (await this.write({ ...this.entries, holder })) return isSeizing || hasWaited ? 'outdated' : undefined;
        // If pushes keep failing while the ref does not move, the remote refuses them, and the log is given up.
        refusals++;
      }
      await sleep(Math.min(50 * 2 ** tries, 2000));
    }
    this.remote = undefined;
  }

  /** What a sync last posted under a key. */
  posted(key: string): number | undefined {
    const wanted = digest(key);
    return this.entries.posts.findLast(([each]) => each === wanted)?.[1];
  }

  notePost(key: string, id: number) {
    this.entries.posts = [...this.entries.posts, [digest(key), id] as [string, number]].slice(-MOST_POSTS);
  }

  async settled(): Promise<Record<string, string>> {
    if (this.tip === undefined) await this.read();
    return this.entries.settled;
  }

  /** Ends this sync's turn, and keeps what it has learnt unless another sync has written meanwhile. */
  async close(settled = this.entries.settled) {
    if (this.isMine || (!same(settled, this.entries.settled) && !this.isTaken()))
      await this.write({ posts: this.entries.posts, settled });
  }
}
