/**
 * An agent whose account has reached its usage limit waits until the reset. The wait is stored as a monitor on the
 * clock, named after the agent or its preset. Format 1 can hold that, and `monitor remove` ends the wait early.
 */
import { splitCondition } from '../condition/condition.ts';
import type { Draft } from '../draft.ts';
import type { GoalState, Turn } from '../model.ts';
import { after, msBetween, reached } from '../time.ts';

const PREFIX = 'usage-limit-';

const monitorId = (name: string) => `${PREFIX}${name}`.slice(0, 64);

export interface UsageLimit {
  /** The id of its monitor. */
  id: string;
  name: string;
  since: string;
  until: string;
}

/** Every limit that was recorded, past ones too. */
export const usageLimitsOf = (g: GoalState): UsageLimit[] =>
  [...g.monitors.values()].flatMap(({ id, condition, since }) =>
    id.startsWith(PREFIX) && condition.startsWith('at:')
      ? { id, name: id.slice(PREFIX.length), since, until: splitCondition(condition)[1] }
      : [],
  );

/** The limits that hold now: all, or the one of this agent or preset. */
export const activeLimits = (g: GoalState, now: string, name?: string) =>
  usageLimitsOf(g).filter(({ id, until }) => !reached(until, now) && (name === undefined || id === monitorId(name)));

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
  const id = monitorId(name);
  const earlier = usageLimitsOf(g).find((limit) => limit.id === id);
  const [since, stated] = [earlier?.since ?? tx.now, retryAt ? msBetween(tx.now, retryAt) : 0];
  if (earlier && !reached(earlier.until, tx.now) && !(stated > 0)) return;
  const pause = Math.min(Math.max(msBetween(since, tx.now), firstPauseMs), PAUSE.mostMs);
  const until = after(tx.now, stated > 0 ? Math.min(stated, LONGEST_WAIT_MS) : pause);
  g.monitors.set(id, { id, condition: `at:${until}`, every: '1h', status: 'watching', since });
  tx.emit(g, 'usage_limit_hit', { name, until });
}

/** A turn that began after the reset and ran into no limit shows that the limit is over. */
export function forgetUsageLimit(g: GoalState, name: string, turn: Turn) {
  const limit = usageLimitsOf(g).find(({ id }) => id === monitorId(name));
  if (limit && reached(limit.until, turn.started_at)) g.monitors.delete(limit.id);
}
