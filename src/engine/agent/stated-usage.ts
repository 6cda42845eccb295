import type { TurnAgent } from '../../agents/turn/run.ts';
import { type Usage, usageIn } from '../../core/limits/usage.ts';

/**
 * What a turn has used, from the host's figures and those that were stated in a file or a call. A user's own command
 * may correct its host. Where the host is started directly, only the model can have stated them, and a model that could
 * lower its own cost would never reach a budget.
 */
export function withStatedUsage(agent: TurnAgent, reported: Usage, stated: Usage): Usage {
  const [weaker, stronger] = 'run' in agent || 'argv' in agent ? [reported, stated] : [stated, reported];
  return { ...usageIn(weaker), ...usageIn(stronger) };
}
