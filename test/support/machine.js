// The state branch in memory: the real rules, settling, validation and YAML, with a map of files where git would be.
import { settle, settledAround } from '../../src/core/settle.ts';
import { changesIn } from '../../src/store/changes.ts';
import { StoredHistory } from '../../src/store/history.ts';
import { buildSnapshot } from '../../src/store/load.ts';
import { draftOf } from '../../src/store/store.ts';

/** Numbers between 0 and 1 that are the same on every run. `seed` starts another series. */
export function seededRandom() {
  let state;
  const random = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  random.seed = (seed) => {
    state = seed + 1;
    for (let warm = 0; warm < 3; warm++) random();
  };
  random.seed(0);
  return random;
}

export class Machine {
  files = new Map([['loopx.yaml', 'format: 3\n']]);
  read = (paths) => paths.map((path) => this.files.get(path));
  commits = 0;
  time = Date.parse('2030-01-01T00:00Z');
  /** The digest of each check that the config file defines. */
  checks = new Map([['test', 'digest']]);
  /** The events of the last write. There are none if it was refused or changed nothing. */
  events = [];

  constructor(random = seededRandom()) {
    this.random = random;
    this.snapshot = this.freshClone();
  }

  freshClone() {
    return buildSnapshot(this.revision, undefined, new Map(this.files), this.read);
  }

  get revision() {
    return String(this.commits).padStart(40, '0');
  }

  /** A private copy of the state as stored. The actor's clock is off by `skew` milliseconds. */
  draftFor({ skew = 0, ...actor }, history = new StoredHistory(this.read)) {
    const now = new Date(this.time + skew).toISOString();
    return draftOf(this.snapshot, history, { now, actor, random: this.random, checks: this.checks });
  }

  /** One read, as a session makes it. */
  view(actor, look) {
    const tx = this.draftFor(actor);
    settle(tx);
    return look(tx);
  }

  /** One write, as a session makes it. A refusal is thrown. */
  commit(actor, rule) {
    this.events = [];
    const history = new StoredHistory(this.read);
    const tx = this.draftFor(actor, history);
    const result = settledAround(tx, rule);
    const { files, next } = changesIn(tx, this.snapshot, history);
    if (files.size === 0) return { tx, result, wrote: false };
    for (const [path, text] of files) text === undefined ? this.files.delete(path) : this.files.set(path, text);
    this.commits++;
    this.events = tx.events;
    this.snapshot = { ...next, revision: this.revision };
    this.onCommit?.(tx);
    return { tx, result, wrote: true };
  }
}
