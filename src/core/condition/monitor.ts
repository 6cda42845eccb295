import type { Draft } from '../draft.ts';
import { invalid, refused } from '../errors.ts';
import { chosenId, typedId } from '../ids.ts';
import { endUsageLimit, limitId, usageLimitsOf } from '../limits/usage-limit.ts';
import type { GoalState, Monitor } from '../model.ts';
import { parseDuration, reached } from '../time.ts';
import { checkedCondition, judge, watchedConditions } from './condition.ts';

export function addMonitor(
  tx: Draft,
  g: GoalState,
  input: { condition: string; id?: string; every?: string },
): Monitor {
  const id = input.id === undefined ? tx.newId('m', (each) => g.monitors.has(each)) : chosenId(input.id);
  if (g.monitors.has(id))
    throw refused('id_taken', `Goal "${g.goal.id}" has a monitor "${id}" already.`, 'loopx monitor list');
  const monitor: Monitor = {
    id,
    condition: checkedCondition(tx, g, input.condition),
    every: parseDuration(input.every ?? '10m'),
    status: 'watching',
    since: tx.now,
  };
  g.monitors.set(id, monitor);
  tx.emit(g, 'monitor_added', { monitor: id, condition: monitor.condition });
  return monitor;
}

/** The monitors as they are listed. A usage limit is listed with them, as a wait for the clock. */
export function listedMonitors(g: GoalState, now: string): Monitor[] {
  const limits = usageLimitsOf(g).map(({ name, since, until }): Monitor => {
    const wait = { id: limitId(name), condition: `at:${until}`, every: '1h', since };
    return reached(until, now) ? { ...wait, status: 'met', met_at: until } : { ...wait, status: 'watching' };
  });
  return [...g.monitors.values(), ...limits.filter(({ id }) => !g.monitors.has(id))];
}

/** Removing a usage limit ends the wait for it. */
export function removeMonitor(tx: Draft, g: GoalState, typed: string): Monitor {
  const monitor = listedMonitors(g, tx.now).find(({ id }) => id === typedId(typed));
  if (!monitor)
    throw invalid('unknown_monitor', `Goal "${g.goal.id}" has no monitor "${typed}".`, 'loopx monitor list');
  if (watchedConditions(g).includes(`monitor:${monitor.id}`)) {
    throw refused('monitor_in_use', `Something still waits for monitor "${monitor.id}".`, 'loopx status');
  }
  g.monitors.delete(monitor.id);
  for (const limit of usageLimitsOf(g)) if (limitId(limit.name) === monitor.id) endUsageLimit(g, limit);
  tx.emit(g, 'monitor_removed', { monitor: monitor.id });
  return monitor;
}

export function markMonitors(tx: Draft, g: GoalState) {
  for (const monitor of g.monitors.values()) {
    if (monitor.status === 'met' || judge(tx, g, monitor.condition) !== 'met') continue;
    monitor.status = 'met';
    monitor.met_at = tx.now;
    tx.emit(g, 'monitor_met', { monitor: monitor.id, condition: monitor.condition });
  }
}
