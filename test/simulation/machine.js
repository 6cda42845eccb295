import { LoopxError } from '../../src/core/errors.ts';
import { Machine } from '../support/machine.js';

export const GOAL = 'sim';

const inGoal = (rule) => (tx) => rule(tx, tx.state.goals.get(GOAL));

/** The state branch in memory, with one Goal. A refusal is an ordinary outcome here. */
export class SimulatedMachine extends Machine {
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
