import type { Draft } from '../core/draft.ts';
import { takesInstead } from '../core/gate/rejection.ts';
import { activeLimits } from '../core/limits/usage-limit.ts';
import type { GateOrigin, GoalState, Receipt, UsageLimit } from '../core/model.ts';
import type { GoalStatus } from '../core/status.ts';
import { settledByRequest } from '../core/steering/steer.ts';
import { type Ask, asksOf, oldestFirst } from '../core/wait/inbox.ts';
import { type Notice, noticesOf } from '../core/wait/notices.ts';
import { type AgentRow, agentRows, type Trouble, troublesOf } from './trouble.ts';
import { turnsOf } from './turns.ts';
import { asksAboutPlan, budgetVersion, gateVersion, statusVersion, steeringVersion, wholePlan } from './versions.ts';

/** What the state's history adds to its live records. */
export interface Past {
  /** The latest transitions, oldest first. */
  receipts: Receipt[];
  /** When each paused Goal was paused. */
  pausedAt: Map<string, string | undefined>;
}

export interface BoardAsk extends Ask {
  /** What a person can do about it on the board, and the version of the record that they see. */
  act?: { name: 'answer' | 'resume'; seen: string };
  /** A rejection of this Gate can say what to do instead. */
  takes_instead?: boolean;
  /** The pull request that it is about. */
  url?: string;
  /** The plan that it asks about. */
  plan?: ReturnType<typeof wholePlan>;
}

export interface GoalSummary extends Omit<GoalStatus, 'todos' | 'agents'> {
  agents: AgentRow[];
  /** Why it is paused or closed. */
  reason?: string;
  /** Unset for a Goal whose records cannot be read. */
  seen?: { status: string; budget: string; steering: string };
  /** The open questions that steering would settle. */
  settled_by_steering: GateOrigin['kind'][];
  /** The usage limits that hold now. */
  limits: UsageLimit[];
  /** The time of its newest transition. */
  changed_at?: string;
}

/** Every Goal in brief, with all that is wrong and all that waits for a person. */
export interface Overview {
  now: string;
  /** The time of the newest transition. */
  changed_at?: string;
  github_only: boolean;
  troubles: Trouble[];
  asks: BoardAsk[];
  goals: GoalSummary[];
}

/** The inbox cuts a question to one line, and names only the first Todos that it holds up. Here both are whole. */
function boardAsk(brief: Ask, g: GoalState | undefined, { pausedAt }: Past, notices: Notice[] = []): BoardAsk {
  if (!g) return brief;
  const { todos = [], gate } = notices.find(({ kind, id }) => kind === brief.kind && id === brief.id) ?? {};
  const ask = { ...brief, todos: todos.map(({ id }) => id) };
  if (gate)
    return {
      ...ask,
      what: gate.question,
      takes_instead: takesInstead(gate),
      plan: asksAboutPlan(gate) ? wholePlan(g) : undefined,
      act: { name: 'answer', seen: gateVersion(g, gate) },
    };
  if (g.goal.status !== 'paused' || ask.id !== 'paused') return { ...ask, url: g.pulls.get(ask.id)?.url };
  return {
    ...ask,
    what: `The Goal is paused${g.goal.reason ? `: ${g.goal.reason}` : '.'}`,
    since: pausedAt.get(ask.goal_id) ?? ask.since,
    act: { name: 'resume', seen: statusVersion(g.goal) },
  };
}

export function overviewOf(tx: Draft, statuses: GoalStatus[], past: Past): Overview {
  const { goals: records, settings } = tx.state;
  const troubles: Trouble[] = [];
  const goals = statuses.map((status): GoalSummary => {
    const { todos: _, ...summary } = status;
    const g = records.get(status.goal_id);
    const receipts = past.receipts.filter(({ goal }) => goal === status.goal_id);
    const turns = g ? turnsOf(g, receipts, tx.now) : [];
    const agents = g ? agentRows(g, receipts, turns, tx.now) : [];
    troubles.push(...troublesOf(status, g, agents, turns, tx.now));
    return {
      ...summary,
      agents,
      reason: g?.goal.reason,
      seen: g && { status: statusVersion(g.goal), budget: budgetVersion(g.goal), steering: steeringVersion(g) },
      settled_by_steering: g ? settledByRequest(g).flatMap(({ origin }) => origin?.kind ?? []) : [],
      limits: g && status.status !== 'closed' ? activeLimits(g, tx.now) : [],
      changed_at: receipts.at(-1)?.at,
    };
  });
  const notices = new Map([...records].map(([id, g]) => [id, noticesOf(g, tx.now)]));
  return {
    now: tx.now,
    changed_at: past.receipts.at(-1)?.at,
    github_only: settings.github?.answers === 'github-only',
    troubles,
    asks: asksOf(tx, statuses)
      .map((ask) => boardAsk(ask, records.get(ask.goal_id), past, notices.get(ask.goal_id)))
      .sort(oldestFirst),
    goals,
  };
}
