import { findAgent, requireLane } from '../../core/agent.ts';
import { ackCadence, cadenceStatus } from '../../core/cadence.ts';
import { decide } from '../../core/decision.ts';
import type { Draft } from '../../core/draft.ts';
import type { Agent, GoalState } from '../../core/model.ts';
import type { Session } from '../session/session.ts';

function cadenceOf(tx: Draft, g: GoalState, lane: Agent) {
  const { scheduler } = decide(tx, g, lane);
  return { agent_id: lane.id, cadence: lane.cadence, cadence_status: cadenceStatus(lane, () => scheduler), scheduler };
}

/** Records the RRULE that the agent read back from its host's heartbeat. It spends nothing. */
export const ackHost = (session: Session, input: { rrule: string }) =>
  session.change(
    'host ack',
    input,
    (tx, g) => {
      const lane = requireLane(tx, g);
      if (ackCadence(lane, input.rrule, tx.now))
        tx.say(g, `Read back the heartbeat of ${lane.id}: ${lane.cadence?.rrule}`);
      return { lane: lane.id };
    },
    (tx, g, { lane }) => cadenceOf(tx, g, findAgent(g, lane)),
  );

/** The lane's cadence at a revision that has just been read. */
export const cadenceAt = (session: Session, revision: string) =>
  session.view(revision, (tx) => cadenceOf(tx, session.goal(tx), requireLane(tx, session.goal(tx))));
