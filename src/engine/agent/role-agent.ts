/** Which agent takes a role now, and the names under which agents are recorded. */

import { nameOfPreset } from '../../agents/choice.ts';
import type { TurnAgent } from '../../agents/turn/run.ts';
import { agentForRole } from '../../app/config/agents.ts';
import { ROLES, type Role } from '../../core/limits/roles.ts';
import { activeLimits, presetLimitName } from '../../core/limits/usage-limit.ts';
import { type GoalState, same } from '../../core/model.ts';
import type { ServedGoal } from '../supervisor/served-goal.ts';

export const programNameOf = (spec: TurnAgent) => ('preset' in spec ? nameOfPreset(spec) : 'agent');

/** The name by which a usage limit is recorded. A named agent with one program has it under its own name. */
export const limitNameOf = ({ run: { named }, agents }: ServedGoal, spec: TurnAgent) =>
  named && agents.length === 1 && same(spec, agents[0]) ? named.actor.id : presetLimitName(programNameOf(spec));

/** A person's own chat, or a host that is reached through a driver, takes every role. */
export function ownAgentOf({ session, agents, unknownModels }: ServedGoal, role: Role) {
  const spec = agents.some((each) => 'driver' in each) ? undefined : agentForRole(session.config, role);
  if (!spec || unknownModels.has(nameOfPreset(spec))) return undefined;
  // An agent that is named on the command line has taken the place of `work`.
  return role !== 'work' || agents.some((each) => same(each, spec)) ? spec : undefined;
}

/** Every agent that may take a turn of the Goal in this run. */
export const allAgentsOf = (served: ServedGoal) => [
  ...served.agents,
  ...ROLES.flatMap((role) => ownAgentOf(served, role) ?? []),
];

const isFree = (served: ServedGoal, g: GoalState, now: string) => (spec: TurnAgent | undefined) =>
  !!spec && activeLimits(g, now, limitNameOf(served, spec)).length === 0;

/** Whether some agent that can take any role is not at its usage limit. */
export const hasFreeAgent = (served: ServedGoal, g: GoalState, now: string) =>
  served.agents.some(isFree(served, g, now));

/** The role's own agent, or else the first that can stand in. Without an agent for `escalate`, that is ordinary work. */
export function agentInRole(
  served: ServedGoal,
  g: GoalState,
  now: string,
  role: Role,
): { spec: TurnAgent; role: Role } {
  const own = ownAgentOf(served, role);
  const free = isFree(served, g, now);
  if (own && free(own)) return { spec: own, role };
  if (role === 'escalate') return agentInRole(served, g, now, 'work');
  return { spec: served.agents.find(free) ?? (served.agents[0] as TurnAgent), role };
}
