/** What turns have used, and the budget that bounds it. An amount that nobody reported is unknown, never zero. */

import type { Draft } from '../draft.ts';
import type { Agent, GoalState, RoleUsage, Turn, UsageTotal } from '../model.ts';
import { given } from '../model.ts';
import { plural } from '../text.ts';
import { openTurn } from '../turn/open.ts';
import { countedUsd, spendingLimitOf } from './ceiling.ts';

export interface Usage {
  cost_usd?: number;
  input_tokens?: number;
  output_tokens?: number;
}

/** What one agent has used in a turn. */
export interface AgentUsage extends Usage, Pick<RoleUsage, 'role' | 'agent' | 'model'> {
  /** The host said that a subscription covers it. */
  isOnSubscription?: boolean;
}

export interface TurnUsage extends Usage {
  /** The same by agent, where a runner started them. A turn with a review has two. */
  agents?: AgentUsage[];
  /** The agent was stopped before it could report. */
  killed?: boolean;
  /** The agent's program failed, perhaps before it could report. */
  failed?: boolean;
}

const rounded = (usd: number) => Number(usd.toFixed(6));
const plus = (a: number | undefined, b: number | undefined) =>
  b === undefined ? a : Math.max(0, rounded((a ?? 0) + b));

export const usageIn = ({ cost_usd, input_tokens, output_tokens }: Usage): Usage =>
  given({ cost_usd, input_tokens, output_tokens });

export const isKnown = (usage: Usage) => Object.keys(usageIn(usage)).length > 0;

export const sumUsage = (a: Usage, b: Usage): Usage =>
  given({
    cost_usd: plus(a.cost_usd, b.cost_usd),
    input_tokens: plus(a.input_tokens, b.input_tokens),
    output_tokens: plus(a.output_tokens, b.output_tokens),
  });

export const dollars = (usd: number) => `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;

const spentUsd = (g: GoalState) => g.progress.usage?.cost_usd ?? 0;

const leftUsd = (g: GoalState) => (spendingLimitOf(g.goal) ?? Number.POSITIVE_INFINITY) - countedUsd(g);

export const isBudgetSpent = (g: GoalState) => leftUsd(g) <= 0;

/** The budget that a person grants by approving the question about a spent one. */
export const raisedBudget = (g: GoalState) =>
  Math.ceil(Math.max(countedUsd(g), spendingLimitOf(g.goal) ?? 0, 0.5) * 200) / 100;

/** The part of the budget that is neither spent nor reserved by another agent's open turn. */
export function unreservedUsd(g: GoalState, now: string, except?: Agent): number {
  const turns = [...g.agents.values()].map((agent) => (agent === except ? undefined : openTurn(agent, now)));
  const reserved = turns.reduce((sum, turn) => sum + (turn?.reserved_usd ?? 0), 0);
  return rounded(leftUsd(g) - reserved);
}

/**
 * The share that a new turn reserves. `peers` is how many more turns may start beside it. One part is held back, so
 * that a killed turn never costs the whole budget, but no share is less than what a turn has cost on average.
 */
export function shareOfBudget(g: GoalState, agent: Agent, now: string, peers: number): number | undefined {
  if (g.goal.budget_usd === undefined) return undefined;
  const free = Math.max(0, unreservedUsd(g, now, agent));
  return rounded(Math.min(free, Math.max(free / (peers + 2), averageUsd(g))));
}

function averageUsd(g: GoalState): number {
  const { turns = 0, unmetered_turns = 0 } = g.progress.usage ?? {};
  return rounded(spentUsd(g) / Math.max(1, turns - unmetered_turns));
}

/**
 * What a turn under a budget is charged when it could not report. One crash of an agent that has reported before does
 * not show that it reports no cost.
 */
function estimateFor(g: GoalState, { reserved_usd: share }: Turn, { cost_usd, killed, failed }: TurnUsage) {
  if (cost_usd !== undefined || share === undefined) return undefined;
  if (killed) return share;
  return failed && spentUsd(g) > 0 ? Math.min(share, averageUsd(g)) : undefined;
}

function addToTotal(
  g: GoalState,
  usage: TurnUsage,
  more: { turns: number; estimated_usd?: number; unmetered?: boolean },
) {
  const total = g.progress.usage ?? { turns: 0 };
  const covered = (usage.agents ?? []).reduce((sum, part) => sum + ((part.isOnSubscription && part.cost_usd) || 0), 0);
  g.progress.usage = {
    ...sumUsage(total, usage),
    turns: total.turns + more.turns,
    estimated_usd: plus(total.estimated_usd, more.estimated_usd) || undefined,
    subscription_usd: plus(total.subscription_usd, covered) || undefined,
    unmetered_turns: plus(total.unmetered_turns, more.unmetered ? 1 : undefined),
  };
}

/** A host may name its own model, so the rows could otherwise grow without end. */
const MOST_ROLE_ROWS = 50;

function addToRole({ progress }: GoalState, { role, agent, model: named, ...usage }: AgentUsage) {
  const rows = progress.usage_by_role ?? [];
  const rowFor = (model?: string) =>
    rows.find((row) => row.role === role && row.agent === agent && row.model === model);
  const model = rows.length < MOST_ROLE_ROWS || rowFor(named) ? named : undefined;
  const old = rowFor(model);
  const unmetered_turns = plus(old?.unmetered_turns, usage.cost_usd === undefined ? 1 : undefined);
  const row = { role, agent, model, turns: (old?.turns ?? 0) + 1, unmetered_turns, ...sumUsage(old ?? {}, usage) };
  progress.usage_by_role = old ? rows.with(rows.indexOf(old), row) : [...rows, row];
}

/** Adds an ended turn to the Goal's total. Returns what it was charged. */
export function chargeTurn(g: GoalState, turn: Turn, usage: TurnUsage): Usage | undefined {
  const known = isKnown(usage) ? usageIn(usage) : undefined;
  if (!(known || g.progress.usage || g.goal.into || g.goal.budget_usd !== undefined)) return known;
  for (const part of usage.agents ?? []) addToRole(g, part);
  if (turn.charged) {
    // The turn was charged an estimate when it seemed lost. It has reported after all, so its real cost replaces that.
    const estimate = usage.cost_usd === undefined ? 0 : (turn.reserved_usd ?? 0);
    addToTotal(g, { ...usage, cost_usd: (usage.cost_usd ?? 0) - estimate }, { turns: 0, estimated_usd: -estimate });
    return known;
  }
  const estimated_usd = estimateFor(g, turn, usage);
  const charged = given({ ...known, cost_usd: usage.cost_usd ?? estimated_usd });
  const unmetered = charged.cost_usd === undefined;
  // A crash before any turn has been counted gives no average to charge, and no sign that the agent reports no cost.
  const isEarlyCrash = unmetered && usage.failed && turn.reserved_usd !== undefined && !g.progress.usage?.turns;
  addToTotal(g, { ...usage, ...charged }, isEarlyCrash ? { turns: 0 } : { turns: 1, estimated_usd, unmetered });
  return isKnown(charged) ? charged : undefined;
}

/** Charges a turn that may never report, with its share of the budget. */
export function chargeLostTurn(tx: Draft, g: GoalState, turn: Turn) {
  if (turn.reserved_usd === undefined || turn.charged) return;
  chargeTurn(g, turn, { killed: true });
  turn.charged = true;
  tx.emit(g, 'turn_charged', { turn: turn.id, usd: turn.reserved_usd });
}

export function chargeLostTurns(tx: Draft, g: GoalState) {
  for (const agent of g.agents.values()) if (agent.turn && !openTurn(agent, tx.now)) chargeLostTurn(tx, g, agent.turn);
}

/** A total for people: "$1.20 of $5.00, 12 turns". */
export function describeUsage(usage: UsageTotal | undefined, budget?: number): string {
  const {
    turns = 0,
    cost_usd,
    estimated_usd,
    subscription_usd,
    unmetered_turns,
    input_tokens,
    output_tokens,
  } = usage ?? {};
  const cost = cost_usd === undefined ? 'nothing yet' : dollars(cost_usd);
  const count = plural(turns, 'turn');
  const tokens = plus(input_tokens, output_tokens);
  return [
    turns && cost_usd === undefined
      ? `${count}, with no cost reported${budget === undefined ? '' : ` against the budget of ${dollars(budget)}`}`
      : `${cost}${budget === undefined ? '' : ` of ${dollars(budget)}`}${turns ? ` in ${count}` : ''}`,
    estimated_usd && `${dollars(estimated_usd)} of it estimated`,
    subscription_usd && `${dollars(subscription_usd)} of it covered by a subscription`,
    cost_usd !== undefined && unmetered_turns && `with no cost reported for ${unmetered_turns} of them`,
    tokens && `${tokens.toLocaleString('en')} tokens`,
  ]
    .filter(Boolean)
    .join(', ');
}
