import { findAgent, requireAgent, setVision, type VisionInput } from '../../core/agent.ts';
import type { Draft } from '../../core/draft.ts';
import { byAge, type GoalState, given } from '../../core/model.ts';
import { agentStatus } from '../../core/status.ts';
import type { Session } from '../session/session.ts';

export const listAgents = (session: Session) =>
  session.read((tx) => {
    const g = session.goal(tx);
    const holds = (id: string) =>
      [...g.todos.values()].filter((todo) => todo.claim?.agent_id === id).map((todo) => todo.id);
    return {
      agents: [...g.agents.values()]
        .sort(byAge)
        .map((agent) => ({ ...agentStatus(agent, tx.now), vision: agent.vision, holds: holds(agent.id) })),
    };
  });

/** Sets the given parts of the agent's Vision or, with none, shows it. */
export function agentVision(session: Session, input: VisionInput = {}) {
  const shown = (_: Draft, g: GoalState, { agent }: { agent: string }) => ({
    agent: findAgent(g, agent),
    vision: findAgent(g, agent).vision ?? {},
  });
  const acting = (tx: Draft, g: GoalState) => ({ agent: requireAgent(tx, g).id });
  if (Object.keys(given(input)).length === 0)
    return session.read((tx) => shown(tx, session.goal(tx), acting(tx, session.goal(tx))));
  const decide = (tx: Draft, g: GoalState) => {
    setVision(tx, g, requireAgent(tx, g), input);
    tx.emit(g, 'vision_set', { agent: tx.actor.id });
    return acting(tx, g);
  };
  return session.change('agent vision', input, decide, shown);
}
