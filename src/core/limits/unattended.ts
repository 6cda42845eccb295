/** Noticing that every runner has gone while work is ready. It follows from the state and the clock alone. */

import { questionHoldingTurns } from '../gate/ask.ts';
import { lastChange } from '../goal/last-change.ts';
import { stillOpen } from '../goal/still-open.ts';
import { hasRevertToDo, readyToLand } from '../landing/standing.ts';
import type { GoalState } from '../model.ts';
import { hasSlot, quotaOf } from '../quota.ts';
import { after, durationMs, reached } from '../time.ts';
import { forgetDelivery } from '../wait/delivery.ts';
import { hasWork } from '../wait/work.ts';
import { usageLimitsOf } from './usage-limit.ts';

/** The key of the notice that no runner is left. */
export const RUNNER_NOTICE = 'runner';

const PATIENCE_MS = 3_600_000;

/** Notes who took the latest turn. Any delivery of the notice is over, since somebody has come. */
export function noteWhoWorks(g: GoalState, { isRunner }: { isRunner: boolean }) {
  g.progress.worked_by_runner = isRunner || undefined;
  forgetDelivery(g, RUNNER_NOTICE);
}

/** The last moment at which a runner was heard from, or had a reason to wait. */
function runnerLastAccountedFor(g: GoalState, now: string): string {
  const turns = [...g.agents.values()].map(({ turn }) => turn?.expires_at);
  const limits = usageLimitsOf(g).map(({ until }) => until);
  const deferrals = [...g.todos.values()].map(({ resumed_on }) => resumed_on?.match(/^at:(.+)/)?.[1]);
  const spends = [...g.agents.values()].flatMap((agent) => agent.spends).sort();
  const { slots, window } = g.goal.quota;
  const slotFreed = spends.length >= slots ? spends.at(-slots) : undefined;
  const times = [lastChange(g), ...turns, ...limits, ...deferrals, slotFreed && after(slotFreed, durationMs(window))];
  return times.filter(Boolean).sort().at(-1) ?? now;
}

/** Since when ready work has had no runner, once that is so long that a person must be told. */
export function unattendedSince(g: GoalState, now: string): string | undefined {
  if (!g.goal.into && !g.progress.worked_by_runner) return undefined;
  const since = runnerLastAccountedFor(g, now);
  if (!reached(after(since, PATIENCE_MS), now) || questionHoldingTurns(g)) return undefined;
  const isReady = hasWork(g, now) || hasRevertToDo(g) || readyToLand(g, now).length > 0 || stillOpen(g).length === 0;
  return isReady && hasSlot(quotaOf(g, now)) ? since : undefined;
}
