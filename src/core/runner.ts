import type { Draft } from './draft.ts';
import { Frontier } from './frontier.ts';
import { editGoal, raisesLimit } from './goal/edit.ts';
import { isCeilingInUse } from './limits/ceiling.ts';
import type { Agent, Config, GoalState, Turn } from './model.ts';
import { isPlanUnsettled } from './steering/requests.ts';

/** After this many failures in a row, trying again is left to a person. */
export const FAILURE_LIMIT = 5;

/** Gives a Goal those limits of the config that it lacks. Returns whether it lacked any. */
export function takeConfigLimits(tx: Draft, g: GoalState, config: Config): boolean {
  // An agent may have edited a config that no commit pins.
  const wouldRaise = isCeilingInUse(g) && raisesLimit(g.goal.ceiling_usd, config.budget_usd);
  const { budget_usd = wouldRaise ? undefined : config.budget_usd, max_turns = config.max_turns } = g.goal;
  // Taking the config's budget in place of the ceiling is nobody's act, and so raises nothing.
  if (budget_usd !== undefined) g.goal.ceiling_usd = undefined;
  return editGoal(tx, g, { budget_usd, max_turns });
}

/** Why an agent must be stopped in mid-turn. A question that it asked itself leaves it time to end the turn. */
export function reasonToStop(tx: Draft, g: GoalState, agent: Agent, turn: Turn): string | undefined {
  if (g.goal.outcome === 'abandoned') return 'the Goal was abandoned';
  if (agent.turn?.id !== turn.id) return undefined;
  if (agent.turn.outdated) return 'what its Todo asks for has changed';
  if (turn.kind === 'audit' && !g.goal.approve_plan && isPlanUnsettled(g)) return 'a person has asked for a change';
  const { gates } = new Frontier(g, tx.now);
  const todo = agent.turn.state === 'completed' ? undefined : g.todos.get(turn.todo ?? '');
  const gate = [...(todo ? gates.of(todo) : []), ...gates.ofAgent(agent.id)].find(
    ({ opened_by, status }) => status === 'open' && opened_by !== agent.id,
  );
  return agent.turn.fenced_because ?? (gate && `Gate "${gate.id}" blocks its work`);
}
