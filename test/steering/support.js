// A Goal in memory with a planner that leaves a result file, and an auditor.
import { auditGoal } from '../../src/core/goal/close.ts';
import { finishTurn, ownTurn } from '../../src/core/turn/finish.ts';
import { packetFor } from '../../src/core/turn/packet.ts';
import { applyRequests } from '../../src/core/turn/result.ts';
import { steerGoal } from '../../src/index.ts';
import { givenServedGoal, passed } from '../support/served.js';

export function givenSteeredGoal(how) {
  const goal = givenServedGoal(how);
  const asAgent = ({ agent }, rule) =>
    goal.machine.commit({ kind: 'agent', id: agent.id }, (tx) => rule(tx, tx.state.goals.get(goal.id))).result;
  return Object.assign(goal, {
    steer: (text) => goal.person.call(steerGoal, { text }),

    stored: () => goal.look((_, g) => g.goal),

    packet: ({ agent, turn }) => goal.look((tx, g) => packetFor(tx, g, agent, turn, { resultFile: 'result.yaml' })),

    /** Ends a turn with this result, and no change of code. */
    leave: (job, { summary = 'Planned', ...result } = {}) =>
      asAgent(job, (tx, g) => {
        const own = ownTurn(tx, g, [job.turn.id]);
        applyRequests(tx, g, own, result);
        return finishTurn(tx, g, own, { summary }, undefined, []);
      }),

    /** Starts a turn, which must be of this kind. */
    startTo(kind) {
      const job = goal.start();
      if (job?.turn.kind !== kind) throw new Error(`Expected a turn to ${kind}, and got ${job?.turn.kind}`);
      return job;
    },

    plan: (result) => goal.leave(goal.startTo('replan'), result),

    audit: (findings = []) =>
      asAgent(goal.startTo('audit'), (tx, g) =>
        auditGoal(tx, g, { commit: g.progress.tip, tree: g.progress.tip }, [passed('test')], { findings }),
      ),

    waits: () => goal.status().waiting_on.map(({ id }) => id),
  });
}

/** A Goal whose Todos have all landed. */
export function givenFinishedGoal(how) {
  const goal = givenSteeredGoal(how);
  while (goal.look((_, g) => g.todos.size)) {
    goal.takeTurn();
    goal.land();
  }
  return goal;
}
