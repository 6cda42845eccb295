// One `loopx run` process. Its lander, its view of the branches and its write-back are the product's own code.
import { requireUnclosed } from '../../../src/core/goal/select.ts';
import { Lander } from '../../../src/engine/landing/lander.ts';
import { RemoteBranches } from '../../../src/workspace/clone/branches.ts';
import { GOAL } from '../machine.js';
import { BOT, MINUTE } from '../world.js';

export class SimulatedSupervisor {
  /** The turns that its jobs have started and not written back. */
  jobs = [];
  /** Lets the lander go on from where it was held. */
  #resumeLander;
  #landerStep;

  constructor(w) {
    this.w = w;
    this.process = { machine: 'machine', pid: ++w.serial };
    this.repo = { git: w.git, push: (updates) => this.#push(updates) };
    const session = this.session({ actor: BOT });
    const clone = { session, repo: this.repo, sharesRemote: w.sharesRemote };
    const branches = new RemoteBranches(clone);
    const { signal } = new AbortController();
    const ignore = () => undefined;
    const run = {
      clone,
      branches,
      signal,
      emit: ignore,
      notice: ignore,
      persist: (act) => act(),
      pace: { pauseAfter: () => MINUTE },
      process: this.process,
    };
    this.served = {
      ...{ id: GOAL, session, run, branches: w.branches, noteReached: ignore, acceptanceTrials: new Map() },
      git: w.git,
      buildOnce: (_, build) => build(),
      lineSearches: { renumber: ignore },
      get pinned() {
        return { commit: w.stored.goal.config };
      },
      tip(recorded) {
        const seen = branches.tip(w.branches.into);
        return w.git.contains(seen, recorded) ? seen : branches.freshTip(w.branches.into);
      },
      runChecks: async (commit, checks) => {
        await this.#holdLander();
        return w.runChecks(commit, checks);
      },
    };
    this.lander = new Lander(this.served);
  }

  session({ actor, refs = [] }) {
    const { machine, git } = this.w;
    const goal = (tx) => tx.state.goals.get(GOAL);
    const write = async (_command, _input, rule) => {
      const { result, wrote } = machine.commit(actor, (tx) => {
        const decided = rule(tx);
        this.w.requirePushable(refs);
        git.move(refs);
        return decided;
      });
      return { ...result, changed: wrote };
    };
    return {
      ...{ goal, write, options: { actor }, repo: this.repo, store: { head: async () => machine.revision } },
      with: (options) => this.session({ actor, refs, ...options }),
      peek: async (look) => machine.view(actor, look),
      read: async (look) => machine.view(actor, look),
      change: (command, input, rule) => write(command, input, (tx) => requireUnclosed(goal(tx)) ?? rule(tx, goal(tx))),
    };
  }

  /** With the state on another remote, anything may happen between the push to `into` and its record. */
  async #push(updates) {
    this.w.requirePushable(updates);
    this.w.git.move(updates);
    if (updates.some(({ ref }) => ref === this.w.intoRef)) await this.#holdLander();
  }

  #holdLander() {
    return new Promise((resume) => {
      this.#resumeLander = resume;
      this.#landerStep.resolve();
    });
  }

  get isLanding() {
    return !!this.#resumeLander;
  }

  /** Runs the lander until it waits for its checks, has pushed, or has finished. */
  stepLander() {
    const resume = this.#resumeLander;
    this.#resumeLander = undefined;
    return new Promise((resolve, reject) => {
      this.#landerStep = { resolve, reject };
      if (resume) return resume();
      this.lander.landOnce().then(
        () => this.#landerStep.resolve(),
        (error) => (error.code === 'goal_closed' ? this.#landerStep.resolve() : this.#landerStep.reject(error)),
      );
    });
  }
}
