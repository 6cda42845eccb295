import { conditionOrProse } from './condition/condition.ts';
import type { Actor, Draft } from './draft.ts';
import { invalid, refused } from './errors.ts';
import { typedId } from './ids.ts';
import type { Agent, GoalState } from './model.ts';
import { listed } from './text.ts';

/** `surface` is the caller's host, for the command that the error suggests. */
export function findAgent(g: GoalState, typed: string, surface?: string): Agent {
  const agent = g.agents.get(typedId(typed));
  if (agent) return agent;
  const agents = g.agents.size ? `Its agents are ${listed([...g.agents.keys()], 20)}.` : 'It has none yet.';
  throw invalid('unknown_agent', `Goal "${g.goal.id}" has no agent "${typed}". ${agents}`, registerCommand(g, surface));
}

const registerCommand = (g: GoalState, surface: string | undefined) =>
  `loopx start-goal --goal-id ${g.goal.id}${surface ? ` --host-surface ${surface}` : ''} --new-peer --agent-id NAME`;

/** The caller's host surface, where it is certain. With no host it is `shell`. */
const surfaceOf = ({ host = 'shell' }: Actor) => (host === 'mcp' || host.includes(' or ') ? undefined : host);

/** The agent behind this command, if there is one. */
export const actingAgent = (tx: Draft, g: GoalState) =>
  tx.actor.kind === 'agent' ? findAgent(g, tx.actor.id, surfaceOf(tx.actor)) : undefined;

/** One thread at a time works as an agent. Two in one work tree would otherwise end each other's turns. */
function requireCurrentThread({ actor }: Draft, g: GoalState, agent: Agent) {
  if (actor.thread === undefined || actor.thread === agent.thread) return;
  throw refused(
    'stale_epoch',
    `Agent "${agent.id}" was continued from another thread, so this thread no longer takes its turns. Stop, unless the user wants it back here.`,
    `loopx start-goal --goal-id ${g.goal.id} --agent-id ${agent.id}`,
  );
}

export function requireAgent(tx: Draft, g: GoalState): Agent {
  const agent = actingAgent(tx, g);
  if (agent) {
    requireCurrentThread(tx, g, agent);
    return agent;
  }
  const known = g.agents.size ? ` Name one with --agent-id: ${listed([...g.agents.keys()], 20)}.` : '';
  throw refused(
    'agent_required',
    `This command acts for an agent, and none is declared or bound here.${known}`,
    registerCommand(g, surfaceOf(tx.actor)),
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
