import type { Draft } from './draft.ts';
import type { Agent, Goal, GoalState } from './model.ts';
import { requirePerson } from './people.ts';
import { after, durationMs, msBetween, parseDuration } from './time.ts';
import { openTurn } from './turn/open.ts';

export const DEFAULT_QUOTA: Goal['quota'] = { slots: 24, window: '24h' };

/** The quota of a Goal that nobody has given one. It leaves each Todo of a large plan two turns. */
export const quotaFor = (todos: number, jobs = 1): Goal['quota'] => ({
  ...DEFAULT_QUOTA,
  slots: Math.max(DEFAULT_QUOTA.slots * jobs, 2 * todos),
});

export interface Quota {
  slots: number;
  window: string;
  spent: number;
  open_turns: number;
  /** When the next spent slot leaves the window, and so is free again. */
  frees_at?: string;
}

const inWindow = (g: GoalState, spends: string[], now: string) => {
  const window = durationMs(g.goal.quota.window);
  return spends.filter((at) => msBetween(at, now) < window);
};

export const spendsOf = (g: GoalState, now: string) =>
  inWindow(
    g,
    [...g.agents.values()].flatMap((agent) => agent.spends),
    now,
  ).sort();

export function quotaOf(g: GoalState, now: string): Quota {
  const spends = spendsOf(g, now);
  const { slots, window } = g.goal.quota;
  const turns = [...g.agents.values()].map((agent) => openTurn(agent, now));
  const next = spends[Math.max(0, spends.length - slots)];
  return {
    slots,
    window,
    spent: spends.length,
    open_turns: turns.filter((turn) => turn && turn.kind !== 'audit').length,
    frees_at: next && after(next, durationMs(window)),
  };
}

export const hasSlot = (quota: Quota) => quota.spent + quota.open_turns < quota.slots;

export function spend(tx: Draft, g: GoalState, agent: Agent) {
  agent.spends = [...inWindow(g, agent.spends, tx.now), tx.now];
}

export function setQuota(tx: Draft, g: GoalState, input: { slots?: number; window?: string }) {
  const old = g.goal.quota;
  const quota = {
    slots: input.slots ?? old.slots,
    window: input.window === undefined ? old.window : parseDuration(input.window),
  };
  if (quota.slots > old.slots || durationMs(quota.window) < durationMs(old.window))
    requirePerson(tx, 'raise the quota');
  g.goal.quota = quota;
}
