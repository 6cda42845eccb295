import type { Draft } from '../core/draft.ts';
import { takesInstead } from '../core/gate/rejection.ts';
import type { GoalState, Receipt } from '../core/model.ts';
import type { GoalStatus } from '../core/status.ts';
import { type Ask, asksOf, oldestFirst } from '../core/wait/inbox.ts';
import { type AgentRow, agentRows, type Trouble, troublesOf } from './trouble.ts';
import { budgetVersion, gateVersion, statusVersion } from './versions.ts';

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
}

export interface GoalSummary extends Omit<GoalStatus, 'todos' | 'agents'> {
  agents: AgentRow[];
  /** Why it is paused or closed. */
  reason?: string;
  /** Unset for a Goal whose records cannot be read. */
  seen?: { status: string; budget: string };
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

/** The inbox cuts a question to one line. Here it is whole, since here it is answered. */
function boardAsk(ask: Ask, g: GoalState | undefined, { pausedAt }: Past): BoardAsk {
  const gate = ask.choices && g?.gates.get(ask.id);
  if (gate)
    return {
      ...ask,
      what: gate.question,
      takes_instead: takesInstead(gate),
      act: { name: 'answer', seen: gateVersion(gate) },
    };
  if (g?.goal.status !== 'paused' || ask.id !== 'paused') return { ...ask, url: g?.pulls.get(ask.id)?.url };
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
    const agents = g ? agentRows(g, receipts, tx.now) : [];
    troubles.push(...troublesOf(status, g, agents, tx.now));
    const seen = g && { status: statusVersion(g.goal), budget: budgetVersion(g.goal) };
    return { ...summary, agents, reason: g?.goal.reason, seen };
  });
  return {
    now: tx.now,
    changed_at: past.receipts.at(-1)?.at,
    github_only: settings.github?.answers === 'github-only',
    troubles,
    asks: asksOf(tx, statuses)
      .map((ask) => boardAsk(ask, records.get(ask.goal_id), past))
      .sort(oldestFirst),
    goals,
  };
}
