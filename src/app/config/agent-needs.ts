import { hostOf } from '../../agents/catalog.ts';
import { presetsAmong } from '../../agents/choice.ts';
import type { Config } from '../../core/model.ts';
import { unique } from '../../core/model.ts';
import { preparationsOf } from '../../workspace/installs/setup.ts';
import { configuredAgents, otherRoleAgents } from './agents.ts';

/** What a fresh machine needs before it can run the config's agent. */
export function agentNeeds(config: Config) {
  const presets = presetsAmong([...configuredAgents(config), ...otherRoleAgents(config)]);
  const named = [config.agent, ...preparationsOf(config), ...Object.values(config.checks ?? {})].flatMap(
    (part) => part?.env ?? [],
  );
  return {
    installs: presets.flatMap(({ program, surface }) => {
      const install = hostOf(surface).program?.install;
      return install ? { program, install } : [];
    }),
    /** For each preset, the variables of which one must hold the model's key. */
    keys: presets.map(({ name, keyVariables }) => ({ agent: name, variables: keyVariables })),
    variables: unique([...presets.flatMap(({ keyVariables }) => keyVariables), ...named]),
    unmetered: presets.filter(({ reportsCost }) => !reportsCost).map(({ name }) => name),
  };
}
