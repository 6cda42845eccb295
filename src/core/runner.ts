import { checksOf } from './checks.ts';
import { effectsOf, isOwnEffect } from './condition/effects.ts';
import type { Draft } from './draft.ts';
import { Frontier } from './frontier.ts';
import { ask } from './gate/ask.ts';
import { editGoal } from './goal/edit.ts';
import type { Agent, Config, GoalState, Turn } from './model.ts';
import { oneLine } from './text.ts';
import type { Failure } from './todo/done.ts';
import type { Work } from './todo/work.ts';
import type { OwnTurn } from './turn/finish.ts';

/** After this many failures in a row, trying again is left to a person. */
export const FAILURE_LIMIT = 5;

/**
 * Whether an agent that exited without ending its turn is taken to offer its Todo as complete. Its result file decides,
 * if it says so. Otherwise there must be new code, a check that failed before, or an effect to read back, since checks
 * that pass on untouched code prove nothing.
 */
export function looksDone(
  tx: Draft,
  g: GoalState,
  { todo, agent }: OwnTurn,
  work: Work,
  { strict, saysDone }: { strict?: boolean; saysDone?: boolean },
): boolean {
  if (!todo || new Frontier(g, tx.now).blockFor(todo, agent.id)) return false;
  if (strict && checksOf(g, todo).length === 0) return false;
  const mended = todo.evidence.some(
    ({ check, result }) => result === 'failed' && checksOf(g, todo).includes(check ?? ''),
  );
  return saysDone ?? (work.changed || mended || effectsOf(g, todo).some(isOwnEffect));
}

/** Gives a Goal those limits of the config that it lacks. */
export function takeConfigLimits(tx: Draft, g: GoalState, config: Config) {
  const { budget_usd = config.budget_usd, max_turns = config.max_turns, stall = config.stall } = g.goal;
  if (editGoal(tx, g, { budget_usd, max_turns, stall })) tx.emit(g, 'goal_edited', {});
}

/** Why an agent must be stopped in mid-turn. A question that it asked itself leaves it time to end the turn. */
export function reasonToStop(tx: Draft, g: GoalState, agent: Agent, turn: Turn): string | undefined {
  if (g.goal.outcome === 'abandoned') return 'the Goal was abandoned';
  if (agent.turn?.id !== turn.id) return undefined;
  const { gates } = new Frontier(g, tx.now);
  const todo = agent.turn.state === 'completed' ? undefined : g.todos.get(turn.todo ?? '');
  const gate = [...(todo ? gates.of(todo) : []), ...gates.ofAgent(agent.id)].find(
    ({ opened_by, status }) => status === 'open' && opened_by !== agent.id,
  );
  return agent.turn.fenced_because ?? (gate && `Gate "${gate.id}" blocks its work`);
}

/** Ctrl-C or a mistyped command is no failure at all, so the claim is given up for any agent to take. */
export function giveUpClaim({ todo, agent }: OwnTurn) {
  if (todo?.claim?.agent_id !== agent.id) return;
  todo.claim = undefined;
  todo.last_agent = agent.id;
}

/** Blocks the agent until a person has looked at its runner. */
export function askAboutRunner(tx: Draft, g: GoalState, { agent }: OwnTurn, failure: Failure) {
  const question = `The runner of agent "${agent.id}" failed ${FAILURE_LIMIT} times in a row. ${oneLine(failure.message, 700)} Its logs are in .loopx/local/logs on its machine. Approve to try again.`;
  ask(tx, g, { question, blocks_lane: agent.id, origin: { kind: 'runner', key: agent.id } });
}
