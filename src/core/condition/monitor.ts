import type { Draft } from '../draft.ts';
import { invalid, refused } from '../errors.ts';
import { chosenId, typedId } from '../ids.ts';
import type { GoalState, Monitor } from '../model.ts';
import { parseDuration } from '../time.ts';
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

export function removeMonitor(tx: Draft, g: GoalState, typed: string): Monitor {
  const monitor = g.monitors.get(typedId(typed));
  if (!monitor)
    throw invalid('unknown_monitor', `Goal "${g.goal.id}" has no monitor "${typed}".`, 'loopx monitor list');
  if (watchedConditions(g).includes(`monitor:${monitor.id}`)) {
    throw refused('monitor_in_use', `Something still waits for monitor "${monitor.id}".`, 'loopx status');
  }
  g.monitors.delete(monitor.id);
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
