import { checksOf } from './checks.ts';
import type { Draft } from './draft.ts';
import { effectsOf, isOwnEffect } from './effects.ts';
import { Frontier } from './frontier.ts';
import { ask } from './gate/questions.ts';
import type { Agent, GoalState, Todo, Turn } from './model.ts';
import { oneLine } from './text.ts';
import type { Failure } from './todo/done.ts';
import type { Work } from './todo/work.ts';
import { failTurn, type OwnTurn } from './turn/finish.ts';

/** After this many failures in a row, trying again is left to a person. */
export const FAILURE_LIMIT = 5;

/**
 * Whether an agent that only exited has offered its Todo as complete. Checks that pass on untouched code prove
 * nothing, so there must be new code, a check that failed before, or an effect to read back.
 */
export function looksDone(tx: Draft, g: GoalState, { todo, lane }: OwnTurn, work: Work, strict?: boolean): boolean {
  const frontier = new Frontier(g, tx.now);
  if (!todo || frontier.obstacle(todo) || frontier.gates.ofLane(lane.id).length) return false;
  if (strict && checksOf(g, todo).length === 0) return false;
  const mended = todo.evidence.some(
    ({ check, result }) => result === 'failed' && checksOf(g, todo).includes(check ?? ''),
  );
  return work.changed || mended || effectsOf(g, todo).some(isOwnEffect);
}

/** Why an agent must be stopped in mid-turn. A question that it asked itself leaves it time to end the turn. */
export function reasonToStop(tx: Draft, g: GoalState, lane: Agent, turn: Turn): string | undefined {
  if (g.goal.outcome === 'abandoned') return 'the Goal was abandoned';
  if (lane.turn?.id !== turn.id) return undefined;
  const { gates } = new Frontier(g, tx.now);
  const todo = lane.turn.completed ? undefined : g.todos.get(turn.todo ?? '');
  const gate = [...(todo ? gates.of(todo) : []), ...gates.ofLane(lane.id)].find(
    ({ opened_by, status }) => status === 'open' && opened_by !== lane.id,
  );
  return lane.turn.fenced ?? (gate && `Gate ${gate.id} blocks its work`);
}

function park(todo: Todo | undefined, lane: Agent) {
  if (todo?.claim?.agent_id !== lane.id) return;
  todo.claim = undefined;
  todo.last_agent = lane.id;
}

/** Ctrl-C or a mistyped command says nothing about the Todo or the plan, so it counts against neither. The claim is given up. */
export function excuseTurn(tx: Draft, g: GoalState, own: OwnTurn, failure: Failure) {
  const [{ idle_turns, replan }, strikes] = [g.progress, own.todo?.strikes];
  const end = failTurn(tx, g, own, failure);
  Object.assign(g.progress, { idle_turns, replan });
  if (own.todo) own.todo.strikes = strikes;
  park(own.todo, own.lane);
  return end;
}

/** Blocks the lane until a person has looked. The fault lies with its runner, so the plan and the Todo are let off. */
export function askAboutRunner(tx: Draft, g: GoalState, { lane, todo }: OwnTurn, failure: Failure) {
  g.progress.idle_turns = 0;
  if (/^\d+ turns in a row made no progress$/.test(g.progress.replan?.reason ?? '')) g.progress.replan = undefined;
  for (const held of [todo, ...g.todos.values()]) if (held?.claim?.agent_id === lane.id) held.strikes = undefined;
  const question = `The runner of lane ${lane.id} failed ${FAILURE_LIMIT} times in a row. ${oneLine(failure.message)} Its logs are in .loopx/local/logs on its machine. Approve to try again.`;
  ask(tx, g, { question, blocks_lane: lane.id, origin: { kind: 'runner', key: lane.id } });
}
