/** Which host a command runs inside. Every command asks, so this reads a small table that the build makes. */
import { HOST_IDS, MARKS } from '../generated/host-table.ts';
import type { Env } from '../system/env.ts';

/** What `--host-surface` takes. */
export const SURFACES = [...HOST_IDS, 'other-agent'];

/** What a host's own environment says about where a command runs. */
export interface Runtime {
  name: string;
  /** The surfaces that the command may be running on. If there is only one, it is certain. */
  surfaces: string[];
  thread?: string;
}

/** One entry for each host that left its mark. Several mean that one host runs inside another. */
export function runtimesIn(env: Env): Runtime[] {
  const isSet = (variable: string) => !!env[variable];
  const known = MARKS.filter(({ anyOf }) =>
    anyOf.some(({ set, unset }) => set.every(isSet) && !unset?.some(isSet)),
  ).map(({ name, surfaces, thread }) => ({ name, surfaces, thread: (thread && env[thread]) || undefined }));
  // The agents of Cursor and of Copilot in an editor have no surface of their own. Many others set AI_AGENT.
  const isOtherAgent = env.CURSOR_AGENT || env.COPILOT_AGENT || env.AI_AGENT;
  return known.length === 0 && isOtherAgent ? [{ name: 'an agent', surfaces: ['other-agent', 'shell'] }] : known;
}
