import { findAgent, requireAgent } from '../../core/agent.ts';
import { ackCadence, cadenceStatus } from '../../core/cadence.ts';
import { decide } from '../../core/decision.ts';
import type { Draft } from '../../core/draft.ts';
import type { Agent, GoalState } from '../../core/model.ts';
import type { Session } from '../session/session.ts';

function cadenceOf(tx: Draft, g: GoalState, agent: Agent) {
  const { scheduler } = decide(tx, g, agent);
  return {
    agent_id: agent.id,
    cadence: agent.cadence,
    cadence_status: cadenceStatus(agent, () => scheduler),
    scheduler,
  };
}

/** Records the RRULE that the agent read back from its host's heartbeat. It spends nothing. */
export const ackHost = (session: Session, input: { rrule: string }) =>
  session.change(
    'host ack',
    input,
    (tx, g) => {
      const agent = requireAgent(tx, g);
      if (ackCadence(agent, input.rrule, tx.now))
        tx.emit(g, 'heartbeat_confirmed', { agent: agent.id, rrule: agent.cadence?.rrule ?? input.rrule });
      return { lane: agent.id };
    },
    (tx, g, { lane: agent }) => cadenceOf(tx, g, findAgent(g, agent)),
  );

/** The agent's cadence at a revision that has just been read. */
export const cadenceAt = (session: Session, revision: string) =>
  session.view(revision, (tx) => cadenceOf(tx, session.goal(tx), requireAgent(tx, session.goal(tx))));
