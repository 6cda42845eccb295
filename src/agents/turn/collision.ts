/** Starts a host again after it has collided with another of its processes, so that this costs no turn. */

import { setTimeout as delay } from 'node:timers/promises';
import { isKnown } from '../../core/limits/usage.ts';
import { presetOf, presetRunBy } from '../catalog.ts';
import type { AgentResult, AgentSpec } from './types.ts';

const MOST_STARTS = 4;
const PAUSE_MS = 200;

const hostOf = (spec: AgentSpec) =>
  'preset' in spec
    ? presetOf(spec.preset)
    : presetRunBy('acp' in spec ? spec.acp : 'run' in spec ? spec.run : spec.argv);

/** A host that has reached its model may have done work, and may be quoting an error of the project's own. */
const hasCollided = (spec: AgentSpec, { error, stopped, hasUsedTools, summary, usage }: AgentResult) =>
  !!error && !stopped && !hasUsedTools && !summary && !isKnown(usage) && !!hostOf(spec)?.collision?.test(error);

export async function againAfterCollision(
  spec: AgentSpec,
  signal: AbortSignal | undefined,
  start: () => Promise<AgentResult>,
): Promise<AgentResult> {
  for (let starts = 1; ; starts++) {
    const result = await start();
    if (starts === MOST_STARTS || !hasCollided(spec, result)) return result;
    // The pauses differ, so that those which failed together do not start together again.
    await delay(PAUSE_MS * starts * (1 + Math.random()), undefined, { signal }).catch(() => undefined);
    if (signal?.aborted) return { ...result, how: 'was interrupted', stopped: 'abort' };
  }
}
