import { maskerFor } from '../../exec/output/mask.ts';
import type { Purpose } from '../../exec/policy.ts';
import type { TurnRequest } from './types.ts';

type Turn = Pick<TurnRequest, 'launcher' | 'purpose'>;

/** What a turn's programs are started as. The turn's own `defaults` outrank those of `more`; its `variables` do not. */
export const agentPurpose = ({ purpose }: Turn, more: Pick<Purpose, 'defaults' | 'variables'> = {}): Purpose => ({
  ...purpose,
  role: 'agent',
  defaults: { ...more.defaults, ...purpose?.defaults },
  variables: { ...purpose?.variables, ...more.variables },
});

/** What it takes to read an agent's words: the time zone that they are in, and a mask for the secrets in them. */
export function readingOf(turn: Turn) {
  const env = turn.launcher.environment(agentPurpose(turn));
  return { timeZone: env.TZ, mask: maskerFor(env, turn.launcher.secrets) };
}
