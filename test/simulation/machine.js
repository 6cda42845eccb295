// The state branch in memory: the real rules, validation and YAML, with a map of files where git would be.
import { LoopxError } from '../../src/core/errors.ts';
import { settle } from '../../src/core/settle.ts';
import { changesIn } from '../../src/store/changes.ts';
import { StoredHistory } from '../../src/store/history.ts';
import { buildSnapshot } from '../../src/store/load.ts';
import { draftOf } from '../../src/store/store.ts';

export const GOAL = 'sim';
const CHECKS = new Map([['test', 'digest']]);

export class Machine {
  files = new Map([['loopx.yaml', 'format: 1\n']]);
  read = (paths) => paths.map((path) => this.files.get(path));
  commits = 0;
  time = Date.parse('2030-01-01T00:00Z');

  constructor(random) {
    this.random = random;
    this.snapshot = this.freshClone();
    /** Another clone, which learns of each commit only from its files. */
    this.follower = this.snapshot;
  }

  freshClone() {
    return buildSnapshot(this.revision, undefined, new Map(this.files), this.read);
  }

  get revision() {
    return String(this.commits).padStart(40, '0');
  }

  /** A private copy of the state as stored, for an actor whose clock may be off. */
  draft({ skew = 0, ...actor }, history = new StoredHistory(this.read)) {
    const tx = draftOf(this.snapshot, history, {
      now: new Date(this.time + skew).toISOString(),
      actor,
      random: this.random,
      checks: CHECKS,
    });
    return [tx, tx.state.goals.get(GOAL)];
  }

  look(actor, rule) {
    const [tx, g] = this.draft(actor);
    settle(tx);
    return rule(tx, g);
  }

  /** One write, as a session makes it. Gives `{ result, wrote }`, or `{ refused }` with the error's code. */
  write(actor, rule) {
    const history = new StoredHistory(this.read);
    const [tx, g] = this.draft(actor, history);
    try {
      settle(tx);
      const result = rule(tx, g);
      settle(tx);
      const { files, next } = changesIn(tx, this.snapshot, history);
      if (files.size === 0) return { result, wrote: false };
      for (const [path, text] of files) text === undefined ? this.files.delete(path) : this.files.set(path, text);
      this.commits++;
      this.snapshot = { ...next, revision: this.revision };
      this.follower = buildSnapshot(this.revision, this.follower, files, this.read);
      this.onCommit?.(tx);
      return { result, wrote: true };
    } catch (error) {
      // A record that fails its schema is the rules' own fault, not a refusal.
      if (error instanceof LoopxError && !/^In \w+/.test(error.message) && error.code !== 'invalid_state')
        return { refused: error.code };
      throw error;
    }
  }
}
