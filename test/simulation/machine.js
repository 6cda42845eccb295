import { LoopxError } from '../../src/core/errors.ts';
import { buildSnapshot } from '../../src/store/load.ts';
import { Machine } from '../support/machine.js';

export const GOAL = 'sim';

const inGoal = (rule) => (tx) => rule(tx, tx.state.goals.get(GOAL));

/** The state branch in memory, with one Goal. A refusal is an ordinary outcome here. */
export class SimulatedMachine extends Machine {
  /** Another clone as of its last fetch, which learns of commits only from their files. */
  follower = { snapshot: this.snapshot, commits: 0, files: new Map(this.files) };

  get commitsSinceFetch() {
    return this.commits - this.follower.commits;
  }

  fetch() {
    const { snapshot, files } = this.follower;
    const paths = [...files.keys(), ...this.files.keys()].filter((path) => files.get(path) !== this.files.get(path));
    const changed = new Map(paths.map((path) => [path, this.files.get(path)]));
    const fetched = buildSnapshot(this.revision, snapshot, changed, this.read);
    this.follower = { snapshot: fetched, commits: this.commits, files: new Map(this.files) };
    return fetched;
  }

  /** Tries writes out, and takes them back. */
  withoutKeeping(act) {
    const { files, snapshot, commits, onCommit } = this;
    Object.assign(this, { files: new Map(files), onCommit: undefined });
    try {
      return act();
    } finally {
      Object.assign(this, { files, snapshot, commits, onCommit });
    }
  }

  draft(actor) {
    const tx = this.draftFor(actor);
    return [tx, tx.state.goals.get(GOAL)];
  }

  look(actor, rule) {
    return this.view(actor, inGoal(rule));
  }

  /** Gives `{ result, wrote }`, or `{ refused }` with the error's code. */
  write(actor, rule) {
    try {
      return this.commit(actor, inGoal(rule));
    } catch (error) {
      // A record that fails its schema is the rules' own fault, not a refusal.
      if (error instanceof LoopxError && !/^In \w+/.test(error.message) && error.code !== 'invalid_state')
        return { refused: error.code };
      throw error;
    }
  }
}
