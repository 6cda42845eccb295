import { plural } from '../text.ts';

type InGoal<Facts = unknown> = { goal: string } & Facts;

const statusChange = (verb: string) => (e: InGoal<{ reason?: string }>) =>
  `${verb} Goal ${e.goal}${e.reason ? `: ${e.reason}` : ''}`;

export const GOAL_EVENTS = {
  goal_created: (e: InGoal<{ objective: string }>) => `Create Goal ${e.goal}: ${e.objective}`,
  goal_edited: (e: InGoal<{ pinned?: string[] }>) =>
    `Edit Goal ${e.goal}${e.pinned ? `, pinning ${e.pinned.join(', ')}` : ''}`,
  goal_noted: (e: InGoal<{ text: string }>) => `Note on Goal ${e.goal}: ${e.text}`,
  goal_paused: statusChange('Pause'),
  goal_resumed: statusChange('Resume'),
  goal_closed: statusChange('Close'),
  audit_failed: (e: InGoal) => `Fail the audit of ${e.goal}`,
  plan_applied: (e: InGoal<{ added: number; changed: number }>) =>
    `Apply a plan to ${e.goal}: ${plural(e.added, 'record')} added, ${e.changed} changed`,
  items_imported: (e: { count: number; tool: string }) => `Import ${plural(e.count, 'item')} from ${e.tool}`,
  quota_set: (e: { slots: number; window: string }) => `Set the quota to ${e.slots} in ${e.window}`,
  replan_triggered: (e: { condition: string }) => `Call a replan: ${e.condition} is met`,
  monitor_added: (e: { monitor: string; condition: string }) => `Watch ${e.condition} as ${e.monitor}`,
  monitor_removed: (e: { monitor: string }) => `Stop watching ${e.monitor}`,
  monitor_met: (e: { monitor: string; condition: string }) => `See monitor ${e.monitor} met: ${e.condition}`,
};
