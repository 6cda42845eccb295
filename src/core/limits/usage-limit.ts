/** An agent whose account has reached its usage limit waits until the reset. */

import type { Draft } from '../draft.ts';
import { derivedId } from '../ids.ts';
import type { GoalState, Turn, UsageLimit } from '../model.ts';
import { after, msBetween, reached } from '../time.ts';

/** The id under which the limit of an agent or preset is shown, and by which `monitor remove` ends it early. */
export const limitId = (name: string) => `usage-limit-${name}`.slice(0, 64);

/** A host may limit each of its models by itself, so `claude:opus` and `claude:sonnet` have a limit each. */
export function presetLimitName(agent: string): string {
  const name = agent.toLowerCase().replace(/[^a-z0-9]+/g, '-');
  return name.length > 50 ? derivedId(name.slice(0, 40), agent) : name;
}

/** Every limit that was recorded, past ones too. */
export const usageLimitsOf = (g: GoalState): UsageLimit[] => g.progress.usage_limits ?? [];

const limitOf = (g: GoalState, name: string) => usageLimitsOf(g).find((limit) => limitId(limit.name) === limitId(name));

/** The limits that hold now: all, or the one of this agent or preset. */
export const activeLimits = (g: GoalState, now: string, name?: string) =>
  usageLimitsOf(g).filter((limit) => !reached(limit.until, now) && (name === undefined || limit === limitOf(g, name)));

/** The limit that a turn has run into, for its receipt. The Goal's own record of it goes once it is over. */
export function limitForReceipt(g: GoalState, name: string) {
  const limit = limitOf(g, name);
  return limit && { name, until: limit.until };
}

export function endUsageLimit(g: GoalState, limit: UsageLimit) {
  const others = usageLimitsOf(g).filter((each) => each !== limit);
  g.progress.usage_limits = others.length ? others : undefined;
}

const PAUSE = { firstMs: 60_000, mostMs: 3_600_000 };
/** A reset that is further away than this is more likely a misread date. */
const LONGEST_WAIT_MS = 8 * 86_400_000;

/**
 * Records a limit. Where the host names no reset, the pause is as long as the limit has lasted so far, so it doubles
 * each time that a turn runs into it again. `firstPauseMs` is the least that it waits.
 */
export function recordUsageLimit(
  tx: Draft,
  g: GoalState,
  name: string,
  retryAt?: string,
  firstPauseMs = PAUSE.firstMs,
) {
  const earlier = limitOf(g, name);
  const [since, stated] = [earlier?.since ?? tx.now, retryAt ? msBetween(tx.now, retryAt) : 0];
  if (earlier && !reached(earlier.until, tx.now) && !(stated > 0)) return;
  const pause = Math.min(Math.max(msBetween(since, tx.now), firstPauseMs), PAUSE.mostMs);
  const until = after(tx.now, stated > 0 ? Math.min(stated, LONGEST_WAIT_MS) : pause);
  g.progress.usage_limits = [...usageLimitsOf(g).filter((limit) => limit !== earlier), { name, since, until }];
  tx.emit(g, 'usage_limit_hit', { name, until });
}

/** A turn that began after the reset and ran into no limit shows that the limit is over. */
export function forgetUsageLimit(g: GoalState, name: string, turn: Turn) {
  const limit = limitOf(g, name);
  if (limit && reached(limit.until, turn.started_at)) endUsageLimit(g, limit);
}
