import { rulesOf, splitCondition, watchedConditions } from './condition/condition.ts';
import type { Draft } from './draft.ts';
import { dueAt } from './gate/questions.ts';
import { lastChange } from './goal/last-change.ts';
import { usageLimitsOf } from './limits/usage-limit.ts';
import type { GoalState } from './model.ts';
import { quotaOf } from './quota.ts';
import { after, durationMs, msBetween } from './time.ts';
import { noticesOf, reminderAt } from './wait/notices.ts';
import { outsideWaits } from './wait/outside.ts';

export interface SchedulerHint {
  action: 'run_now' | 'wait' | 'stop';
  wake_after_s: number;
  rrule: string | null;
}

/** A few fixed steps, so that a host that must confirm each new cadence seldom has to. */
const STEPS_S = [60, 120, 300, 600, 900, 1800, 3600];

const rrule = (seconds: number) =>
  seconds < 60 && seconds > 0
    ? `FREQ=SECONDLY;INTERVAL=${seconds}`
    : `FREQ=MINUTELY;INTERVAL=${Math.max(1, Math.floor(seconds / 60))}`;

export const waitFor = (seconds: number): SchedulerHint => ({
  action: 'wait',
  wake_after_s: seconds,
  rrule: rrule(seconds),
});
export const RUN_NOW: SchedulerHint = { action: 'run_now', wake_after_s: 0, rrule: rrule(0) };
export const STOP: SchedulerHint = { action: 'stop', wake_after_s: 0, rrule: null };

/** The times at which the decision may change, or a reminder falls due, with no write. */
function deadlines(tx: Draft, g: GoalState): (string | undefined)[] {
  return [
    quotaOf(g, tx.now).frees_at,
    ...[...g.todos.values()].map((todo) => todo.claim?.expires_at),
    ...[...g.agents.values()].map((agent) => agent.turn?.expires_at),
    ...usageLimitsOf(g).map(({ until }) => until),
    ...[...g.monitors.values()].map((monitor) =>
      monitor.status === 'watching' ? after(tx.now, durationMs(monitor.every)) : undefined,
    ),
    ...watchedConditions(g).map((condition) =>
      rulesOf(condition).source === 'clock' ? splitCondition(condition)[1] : undefined,
    ),
    ...outsideWaits(tx, g).map((wait) => (wait.endless ? dueAt(g, wait.key, wait.since) : undefined)),
    ...noticesOf(g, tx.now).flatMap(({ delivery }) => delivery.posts?.map(reminderAt) ?? []),
  ];
}

/** Sleeps for about a quarter of the time that nothing has changed, and never past a deadline. */
export function backOff(tx: Draft, g: GoalState): SchedulerHint {
  const quiet = msBetween(lastChange(g) ?? tx.now, tx.now) / 1000;
  let seconds = STEPS_S.findLast((step) => step <= quiet / 4) ?? 60;
  for (const deadline of deadlines(tx, g)) {
    const left = deadline ? Math.ceil(msBetween(tx.now, deadline) / 1000) : 0;
    if (left > 0) seconds = Math.min(seconds, left);
  }
  return waitFor(seconds);
}
