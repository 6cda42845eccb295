import { conditionOrProse } from './condition/condition.ts';
import type { Draft } from './draft.ts';
import { invalid, refused } from './errors.ts';
import { typedId } from './ids.ts';
import type { Agent, GoalState } from './model.ts';
import { listed } from './text.ts';

export function findAgent(g: GoalState, typed: string): Agent {
  const agent = g.agents.get(typedId(typed));
  if (agent) return agent;
  const agents = g.agents.size ? `Its agents are ${listed([...g.agents.keys()], 20)}.` : 'It has none yet.';
  throw invalid('unknown_agent', `Goal "${g.goal.id}" has no agent "${typed}". ${agents}`, registerCommand(g));
}

const registerCommand = (g: GoalState) =>
  `loopx start-goal --goal-id ${g.goal.id} --host-surface shell --new-peer --agent-id NAME`;

/** The agent of the agent behind this command, if an agent is behind it. */
export const actingAgent = (tx: Draft, g: GoalState) =>
  tx.actor.kind === 'agent' ? findAgent(g, tx.actor.id) : undefined;

export function requireAgent(tx: Draft, g: GoalState): Agent {
  const agent = actingAgent(tx, g);
  if (agent) return agent;
  const known = g.agents.size ? ` Name one with --agent-id: ${listed([...g.agents.keys()], 20)}.` : '';
  throw refused(
    'agent_required',
    `This command acts for an agent, and none is declared or bound here.${known}`,
    registerCommand(g),
  );
}

export interface VisionInput {
  role?: string;
  acceptance?: string;
  replan_when?: string;
}

export function setVision(tx: Draft, g: GoalState, agent: Agent, input: VisionInput) {
  const vision = { ...agent.vision };
  for (const key of ['role', 'acceptance'] as const)
    if (input[key] !== undefined) vision[key] = input[key].trim() || undefined;
  if (input.replan_when !== undefined) {
    const trigger = conditionOrProse(tx, g, input.replan_when);
    if (trigger !== vision.replan_when) Object.assign(vision, { replan_when: trigger, fired: undefined });
  }
  agent.vision = Object.values(vision).some(Boolean) ? vision : undefined;
}
