/** Bounds on what a machine with a wrong clock can do to the others. */
import type { Draft } from './draft.ts';
import { endUsageLimit, usageLimitsOf } from './limits/usage-limit.ts';
import type { GoalState } from './model.ts';
import { msBetween, reached, span } from './time.ts';

const DAY_MS = 86_400_000;
/** No time zone or ordinary drift puts two clocks further apart. */
export const TOLERANCE_MS = DAY_MS;
/** A Goal can lie idle for this long, but a clock that is far ahead looks just the same. */
const LONG_GAP_MS = 180 * DAY_MS;

/** Ends the leases, quota slots and usage limits that began at a time which has not come yet. */
export function discardFutureLeases(tx: Draft, g: GoalState) {
  let furthest = 0;
  const isAhead = (time: string | undefined) => {
    const ms = time ? msBetween(tx.now, time) : 0;
    if (ms > TOLERANCE_MS) furthest = Math.max(furthest, ms);
    return ms > TOLERANCE_MS;
  };
  const isLong = (lease: { expires_at: string }) => msBetween(tx.now, lease.expires_at) > TOLERANCE_MS;
  // A claim's `since` is not changed by a renewal, so `updated_at` is looked at too.
  for (const { claim, updated_at } of g.todos.values())
    if (claim && isLong(claim) && (isAhead(claim.since) || isAhead(updated_at))) claim.expires_at = tx.now;
  for (const agent of g.agents.values()) {
    const { turn } = agent;
    const claim = g.todos.get(turn?.todo ?? '')?.claim;
    const claimEnded = claim?.agent_id === agent.id && reached(claim.expires_at, tx.now);
    if (turn && isLong(turn) && (isAhead(turn.started_at) || claimEnded)) turn.expires_at = tx.now;
    agent.spends = agent.spends.filter((at) => !isAhead(at));
  }
  for (const limit of usageLimitsOf(g)) if (isAhead(limit.since)) endUsageLimit(g, limit);
  if (furthest === 0) return;
  tx.warnings.push(
    `Goal "${g.goal.id}" has leases, quota slots or usage limits that began ${span(furthest)} ahead of this machine's clock, so they do not count. One of the two clocks is wrong.`,
  );
}

/**
 * Warns when this machine's clock is far past the last change. The write records that time, so the warning comes once.
 */
export function warnOfLongGap(tx: Draft) {
  let latest = '';
  for (const g of tx.state.goals.values())
    for (const { updated_at = '' } of [g.goal, ...g.todos.values()]) if (updated_at > latest) latest = updated_at;
  const gap = latest ? msBetween(latest, tx.now) : 0;
  if (gap > LONG_GAP_MS)
    tx.warnings.push(
      `This machine's clock says ${tx.now}, which is ${span(gap)} after the last change. If that is wrong, correct it.`,
    );
}
