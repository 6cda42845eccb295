/** What each field of a stored record is. The compiler refuses a table that leaves out a field of the schema. */
import type { Agent, Effect, Gate, Goal, Monitor } from './model.ts';

export interface FieldRules {
  /**
   * A `plan` field says what is wanted, and a proposal or an edit by hand may change it. A `fact` says what happened,
   * and changes only in a transition. A `stamp` says when or in what order the record was written.
   */
  role: 'plan' | 'fact' | 'stamp';
  /** How two changes to it are joined: a `set` item by item, a `map` key by key. Otherwise they conflict. */
  merge?: 'set' | 'map';
}

export const PLAN = { role: 'plan' } as const;
export const FACT = { role: 'fact' } as const;
export const STAMP = { role: 'stamp' } as const;

export const GOAL_FIELDS: Record<keyof Goal, FieldRules> = {
  id: PLAN,
  status: FACT,
  outcome: FACT,
  reason: FACT,
  status_by: FACT,
  objective: PLAN,
  acceptance: PLAN,
  acceptance_by_agent: PLAN,
  assumptions: PLAN,
  approve_plan: FACT,
  requests: FACT,
  stop_condition: PLAN,
  checks: { ...PLAN, merge: 'set' },
  done_when: PLAN,
  into: PLAN,
  base: FACT,
  remote: FACT,
  config: FACT,
  budget_usd: PLAN,
  ceiling_usd: PLAN,
  max_turns: PLAN,
  stall: PLAN,
  review: PLAN,
  issue: FACT,
  quoted: FACT,
  notes: FACT,
  audit: FACT,
  quota: { ...PLAN, merge: 'map' },
  overdue_after: PLAN,
  card: { ...PLAN, merge: 'map' },
  pins: { ...FACT, merge: 'map' },
  created_at: STAMP,
  updated_at: STAMP,
};

export const GATE_FIELDS: Record<keyof Gate, FieldRules> = {
  id: PLAN,
  question: PLAN,
  status: FACT,
  kind: PLAN,
  options: PLAN,
  scope: PLAN,
  authority: PLAN,
  blocks: { ...PLAN, merge: 'set' },
  blocks_lane: PLAN,
  blocks_goal: PLAN,
  pr: PLAN,
  origin: FACT,
  delivery: FACT,
  answer: FACT,
  replaced: FACT,
  order: STAMP,
  opened_by: STAMP,
  opened_at: STAMP,
  withdrawn_at: FACT,
};

export const EFFECT_FIELDS: Record<keyof Effect, FieldRules> = {
  id: PLAN,
  todo: PLAN,
  condition: PLAN,
  status: FACT,
  since: STAMP,
  confirmed_at: FACT,
};

export const MONITOR_FIELDS: Record<keyof Monitor, FieldRules> = {
  id: PLAN,
  condition: PLAN,
  every: PLAN,
  status: FACT,
  since: STAMP,
  met_at: FACT,
};

/** No field of an agent is part of the plan. Only those are listed that a revert must merge item by item. */
export const AGENT_FIELDS: Partial<Record<keyof Agent, FieldRules>> = {
  capabilities: { ...FACT, merge: 'set' },
  spends: { ...FACT, merge: 'set' },
};
