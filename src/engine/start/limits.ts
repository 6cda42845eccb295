import { presetOf } from '../../agents/catalog.ts';
import type { Draft } from '../../core/draft.ts';
import { askAboutUnmetered } from '../../core/limits/questions.ts';
import type { GoalState } from '../../core/model.ts';
import { takeConfigLimits } from '../../core/runner.ts';
import type { ServedGoal } from '../supervisor/served-goal.ts';

/** Asks early about an agent that a budget cannot stop. */
export function askAboutUnmeteredAgents(tx: Draft, g: GoalState, { agents }: ServedGoal) {
  if (agents.some((spec) => 'preset' in spec && !presetOf(spec.preset).reportsCost)) askAboutUnmetered(tx, g);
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
