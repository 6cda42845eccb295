/** What a Goal's turns have used, for reports. A turn that reported nothing is unknown, and never counts as zero. */

import { kindOfStored } from '../core/error-codes.ts';
import type { GoalState, Receipt, UsageTotal } from '../core/model.ts';
import type { TurnEnd } from '../core/turn/finish.ts';
import { startsTurn } from './timeline.ts';

const startsAgentTurn = (receipt: Receipt) => startsTurn(receipt) && receipt.turn_kind !== 'audit';

function endsUnusedTurn({ command, result }: Receipt): boolean {
  const { failure, usage } = (result ?? {}) as Partial<TurnEnd>;
  return command === 'turn fail' && !usage && !!kindOfStored(failure?.code)?.beforeWork;
}

/** The Goal's total, with the turns that it lacks as unknown: those before the first report, lost ones and open ones. */
export function usageOf(g: GoalState, receipts: Receipt[]): UsageTotal {
  const total = g.progress.usage ?? { turns: 0 };
  const uncounted = receipts.filter(startsAgentTurn).length - receipts.filter(endsUnusedTurn).length - total.turns;
  if (uncounted <= 0) return total;
  return { ...total, turns: total.turns + uncounted, unmetered_turns: (total.unmetered_turns ?? 0) + uncounted };
}

/** A total that lacks a turn would make a run look cheaper than it was, and an estimate is no measurement. */
export const measuredCost = ({ cost_usd, unmetered_turns, estimated_usd }: UsageTotal) =>
  unmetered_turns || estimated_usd ? undefined : cost_usd;
