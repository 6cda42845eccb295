/**
 * The agents of `loopx run`. They are named job-1, job-2 and so on, and belong to no machine: a job takes whichever
 * is free for one turn, and gives its claim up afterwards, since unfinished work is pushed for anyone to go on with.
 */

import { decide } from '../decision.ts';
import type { Draft } from '../draft.ts';
import { blockingGates } from '../gate/blocking.ts';
import { chargeLostTurn } from '../limits/usage.ts';
import type { Agent, GoalState, Turn } from '../model.ts';
import { moveClaim } from '../todo/claim.ts';
import { openTurn } from './open.ts';
import type { StartInput } from './start.ts';
import { startTurn } from './start.ts';

export interface JobStart extends Pick<StartInput, 'id' | 'lease'> {
  process: NonNullable<Turn['process']>;
  host_surface: string;
  /** How many of this run's other jobs have no turn. */
  idlePeers: number;
}

/** The first job agent that is free. It may be one that is not registered yet. */
export function freeJobAgent(tx: Draft, g: GoalState): Agent {
  const blocking = blockingGates(g);
  for (let number = 1; ; number++) {
    const id = `job-${number}`;
    const agent = g.agents.get(id);
    if (!agent) return { id, capabilities: [], spends: [], created_at: tx.now };
    if (!openTurn(agent, tx.now) && blocking.ofAgent(id).length === 0) return agent;
  }
}

/** Starts a turn for a free job agent, if there is work for one. From then on the draft acts as that agent. */
export function startJobTurn(tx: Draft, g: GoalState, input: JobStart): { agent: Agent; turn: Turn } | undefined {
  const agent = freeJobAgent(tx, g);
  if (!decide(tx, g, agent).should_run) return undefined;
  g.agents.set(agent.id, Object.assign(agent, { host_surface: input.host_surface }));
  tx.actAs({ kind: 'agent', id: agent.id });
  const { turn } = startTurn(tx, g, { ...input, known: [], runner: true, peers: input.idlePeers });
  return turn && { agent, turn: Object.assign(turn, { process: input.process }) };
}

/** Ends the turns of a `loopx run` that has died, so that nobody waits for their leases. It counts against no Todo. */
export function freeAbandonedTurns(tx: Draft, g: GoalState, hasDied: (process: JobStart['process']) => boolean) {
  for (const agent of g.agents.values()) {
    const { turn } = agent;
    if (!turn?.process || !hasDied(turn.process)) continue;
    tx.emit(g, 'turn_abandoned', { turn: turn.id, agent: agent.id });
    chargeLostTurn(tx, g, turn);
    agent.turn = undefined;
    const todo = g.todos.get(turn.todo ?? '');
    if (todo?.claim?.agent_id === agent.id) moveClaim(tx, g, todo, undefined, 'its runner died');
  }
}
