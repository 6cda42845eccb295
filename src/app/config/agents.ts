/** The agents that the config names. */

import { nameOfPreset, presetAgent } from '../../agents/choice.ts';
import type { AgentSpec, PresetAgent } from '../../agents/turn/types.ts';
import { ROLES, type Role } from '../../core/limits/roles.ts';
import { type AgentConfig, type Config, given, same, unique } from '../../core/model.ts';

/** The names of presets and their models as the config holds them. An unknown preset is refused. */
export const presetNames = (typed: string[]) => unique(typed.map((name) => nameOfPreset(presetAgent(name))));

export function agentForRole({ agent }: Config, role: Role): PresetAgent | undefined {
  const name = agent?.[role];
  return name ? presetAgent(name) : undefined;
}

/** The agents that can take any turn, in the order in which they stand in for each other. That of `work` comes last. */
export function configuredAgents(config: Config): AgentSpec[] {
  const { with: presets = [], acp, run } = config.agent ?? {};
  const usual: AgentSpec[] = presets.length ? presets.map(presetAgent) : acp ? [{ acp }] : run ? [{ run }] : [];
  const work = agentForRole(config, 'work');
  return work && !usual.some((each) => same(each, work)) ? [...usual, work] : usual;
}

/** The agents that serve only in a role other than `work`. */
export const otherRoleAgents = (config: Config): PresetAgent[] =>
  ROLES.flatMap((role) => (role !== 'work' && agentForRole(config, role)) || []);

/** The config's `agent` as `--with` changes it. The flag outranks `work`, unless it only repeats the preset of that. */
export function withPresets(agent: AgentConfig | undefined, typed: string[]): AgentConfig {
  const presets = presetNames(typed);
  const work = agent?.work && presetAgent(agent.work).preset === presets[0] ? agent.work : undefined;
  return given({ ...agent, run: undefined, acp: undefined, with: presets, work });
}
