/** The Goal's limits under `turn loop`: taking them from the config, and recording what a turn used. */

import { presetOf } from '../../agents/catalog.ts';
import { requireAgent } from '../../core/agent.ts';
import type { Draft } from '../../core/draft.ts';
import { askAboutUnmetered } from '../../core/limits/questions.ts';
import { chargeTurn } from '../../core/limits/usage.ts';
import { activeLimits, forgetUsageLimit, recordUsageLimit } from '../../core/limits/usage-limit.ts';
import type { GoalState } from '../../core/model.ts';
import { takeConfigLimits } from '../../core/runner.ts';
import { presetNameOf } from './choose-agent.ts';
import type { Runner, UnwrittenTurn } from './runner.ts';

const presetsOf = ({ agents }: Runner) => agents.flatMap((agent) => presetNameOf(agent) ?? []);

/** Gives the Goal the config's limits, and asks early about an agent that a budget cannot stop. Mostly it writes nothing. */
export async function applyLimits(run: Runner) {
  const { session, config, goalId } = run;
  const apply = (tx: Draft, g: GoalState) => {
    takeConfigLimits(tx, g, config);
    if (presetsOf(run).some((name) => !presetOf(name).reportsCost)) askAboutUnmetered(tx, g);
    return {};
  };
  const isDue = await session.peek((tx) => {
    const g = tx.state.goals.get(goalId);
    return g?.goal.status === 'active' && tx.eventsFrom(() => apply(tx, g)).length > 0;
  });
  if (isDue) await session.change('turn limits', {}, apply);
}

/**
 * Records the usage limit that a turn ran into. With several presets it goes by the preset's name, and the agent
 * itself waits only while all of them are at theirs.
 */
export function recordLimit(run: Runner, tx: Draft, g: GoalState, { agent }: UnwrittenTurn) {
  const { preset, limit } = agent ?? {};
  const presets = presetsOf(run);
  if (!preset || presets.length < 2) return recordUsageLimit(tx, g, run.agentId, limit?.retry_at, run.pauseAfter(1));
  recordUsageLimit(tx, g, preset, limit?.retry_at, run.pauseAfter(1));
  const resets = presets.flatMap((name) => activeLimits(g, tx.now, name).map(({ until }) => until));
  if (resets.length >= presets.length) recordUsageLimit(tx, g, run.agentId, resets.sort()[0]);
}

/** Ends the limit of a preset that has worked again, so that its next one starts with a short pause. */
export function forgetPresetLimit(g: GoalState, { turn, agent }: UnwrittenTurn) {
  if (agent?.preset && !agent.limit) forgetUsageLimit(g, agent.preset, turn);
}

/**
 * Charges a turn whose ending did not: one that the agent ended before its usage was known, an audit, or one that was
 * taken away. One that was taken away has been charged its share of the budget, which the real cost replaces.
 */
export async function recordUsage({ session }: Runner, { turn, agent }: UnwrittenTurn, { wasTakenAway = false } = {}) {
  if (!agent?.usage) return undefined;
  const { usage } = agent;
  const charge = (tx: Draft) => {
    const g = session.goal(tx);
    const open = requireAgent(tx, g).turn;
    const stored = open?.id === turn.id ? open : { ...turn, charged: wasTakenAway && turn.reserved_usd !== undefined };
    const before = g.progress.usage;
    const charged = chargeTurn(g, stored, usage);
    if (g.progress.usage !== before) tx.emit(g, 'usage_recorded', { turn: turn.id });
    return { usage: charged, isCounted: g.progress.usage !== before };
  };
  const tried = await session.peek(charge);
  if (tried.isCounted) await session.with({ op_id: `usage-${turn.id}` }).write('turn usage', { turn: turn.id }, charge);
  return tried.usage;
}
