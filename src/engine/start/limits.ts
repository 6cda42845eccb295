import { presetsAmong } from '../../agents/choice.ts';
import type { Draft } from '../../core/draft.ts';
import { askAboutUnmetered } from '../../core/limits/questions.ts';
import { dollars } from '../../core/limits/usage.ts';
import type { GoalState } from '../../core/model.ts';
import { takeConfigLimits } from '../../core/runner.ts';
import { listed } from '../../core/text.ts';
import { allAgentsOf } from '../agent/role-agent.ts';
import type { ServedGoal } from '../supervisor/served-goal.ts';

/** Asks early about an agent that a budget cannot stop. */
export function askAboutUnmeteredAgents(tx: Draft, g: GoalState, served: ServedGoal) {
  if (presetsAmong(allAgentsOf(served)).some(({ reportsCost }) => !reportsCost)) askAboutUnmetered(tx, g);
}

/** Says at the start of a run which ceiling holds, since nobody chose it. */
export async function announceCeiling(served: ServedGoal) {
  const { run, session } = served;
  const { ceiling_usd, quota } = await session.peek((tx) => session.goal(tx).goal);
  // The host of a chat reports no cost, and a single turn would say it again and again.
  if (ceiling_usd === undefined || run.named?.isOnce || served.agents.some((each) => 'driver' in each)) return;
  const change = run.named ? `run "loopx goal edit --goal-id ${served.id}" with` : 'give';
  const unmetered = presetsAmong(allAgentsOf(served)).flatMap(({ name, reportsCost }) => (reportsCost ? [] : name));
  run.notice(
    `No budget is set, so you are asked at ${dollars(ceiling_usd)} of reported cost, not counting a subscription. To change that, ${change} --budget USD or --budget none.`,
  );
  if (unmetered.length)
    run.notice(
      `No cost is reported by ${listed(unmetered)}, so there the only limit is the quota of ${quota.slots} turns in ${quota.window}.`,
    );
}

/** Gives a Goal the limits of the config. Mostly it has them already, and nothing is written. */
export async function takeLimits(served: ServedGoal) {
  const { session } = served;
  const take = (tx: Draft, g: GoalState) => {
    if (takeConfigLimits(tx, g, session.config)) tx.emit(g, 'goal_edited', {});
    askAboutUnmeteredAgents(tx, g, served);
    return {};
  };
  const isDue = await session.peek((tx) => tx.eventsFrom(() => take(tx, session.goal(tx))).length > 0);
  if (isDue) await session.change('turn limits', {}, take);
}
