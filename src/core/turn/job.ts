/**
 * The turns of a runner. Under `loopx run` their agents are named job-1, job-2 and so on, and belong to no machine: a
 * job takes whichever is free for one turn, and gives its claim up afterwards, since unfinished work is pushed for
 * anyone to go on with. Under `turn loop` one named agent takes them all, and keeps its claim.
 */

import { requireAgent } from '../agent.ts';
import { decide } from '../decision.ts';
import type { Actor, Draft } from '../draft.ts';
import { kindOf, wasStopped } from '../error-codes.ts';
import { ask, gatesAbout } from '../gate/ask.ts';
import { blockingGates } from '../gate/blocking.ts';
import { isLandingFarBehind } from '../landing/standing.ts';
import { maxTurnsOf } from '../limits/max-turns.ts';
import { chargeLostTurn } from '../limits/usage.ts';
import { activeLimits, forgetUsageLimit, recordUsageLimit } from '../limits/usage-limit.ts';
import type { Agent, Gate, GoalState, Turn } from '../model.ts';
import { resumeCutPlan } from '../replan.ts';
import { FAILURE_LIMIT } from '../runner.ts';
import { oneLine } from '../text.ts';
import { moveClaim } from '../todo/claim.ts';
import type { Failure } from '../todo/done.ts';
import { DEFAULT_LEASE, leaseEnd } from '../todo/lease.ts';
import type { OwnTurn } from './finish.ts';
import { openTurn } from './open.ts';
import type { StartInput } from './start.ts';
import { startTurn } from './start.ts';

export interface JobStart extends Pick<StartInput, 'id' | 'lease'> {
  process: NonNullable<Turn['process']>;
  host_surface: string;
  /** How many of this run's other jobs have no turn. */
  idlePeers: number;
  /** How many jobs the run has. */
  jobs?: number;
}

export interface NamedStart extends Pick<StartInput, 'id' | 'lease' | 'known' | 'resume'> {
  process: JobStart['process'];
  actor: Actor;
}

/** The first job agent that is free. It may be one that is not registered yet. */
function freeJobAgent(tx: Draft, g: GoalState): Agent {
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
  const { should_run, todo } = decide(tx, g, agent);
  if (!should_run || (todo && isLandingFarBehind(g, tx.now, input.jobs ?? 1))) return undefined;
  g.agents.set(agent.id, Object.assign(agent, { host_surface: input.host_surface }));
  tx.actAs({ kind: 'agent', id: agent.id });
  const { turn } = startTurn(tx, g, { ...input, known: [], runner: true, peers: input.idlePeers });
  return turn && { agent, turn: Object.assign(turn, { process: input.process }) };
}

/** The same for a named agent, which also takes up a turn that it has left open here. */
export function startNamedTurn(tx: Draft, g: GoalState, input: NamedStart): { agent: Agent; turn: Turn } | undefined {
  tx.actAs(input.actor);
  const agent = requireAgent(tx, g);
  const { turn } = startTurn(tx, g, { ...input, runner: true });
  if (turn && turn.id !== input.id) renewJobTurn(tx, g, agent.id, turn.id, input.lease ?? DEFAULT_LEASE);
  return turn && { agent, turn: Object.assign(turn, { runner: true, process: input.process }) };
}

/** Ends the turns of a runner that has died, so that nobody waits for their leases. It counts against no Todo. */
export function freeAbandonedTurns(tx: Draft, g: GoalState, hasLostRunner: (agent: Agent) => boolean) {
  for (const agent of g.agents.values()) {
    const { turn } = agent;
    if (!turn || !hasLostRunner(agent)) continue;
    tx.emit(g, 'turn_abandoned', { turn: turn.id, agent: agent.id });
    chargeLostTurn(tx, g, turn);
    resumeCutPlan(tx, g, turn);
    agent.turn = undefined;
    const todo = g.todos.get(turn.todo ?? '');
    if (todo?.claim?.agent_id === agent.id) moveClaim(tx, g, todo, undefined, 'its runner died');
  }
}

export interface JobEnd {
  /** The preset or command that ran. Its usage limit goes by this name. */
  ran?: string;
  /** Set when it ran into its usage limit. */
  limit?: { retry_at?: string; firstPauseMs?: number };
  /** For a named agent: the names of all that can take its turns. */
  named?: { programs: string[] };
  failure?: Failure;
}

/** A named agent itself waits while all that can take its turns are at their limits. */
function waitForReset(tx: Draft, g: GoalState, { agent }: OwnTurn, programs: string[]) {
  const resets = programs.flatMap((name) => activeLimits(g, tx.now, name).map(({ until }) => until));
  if (!programs.includes(agent.id) && resets.length >= programs.length)
    recordUsageLimit(tx, g, agent.id, resets.sort()[0]);
}

/** What follows every turn of a runner, however it ended. */
export function closeJobTurn(tx: Draft, g: GoalState, own: OwnTurn, { ran, limit, named, failure }: JobEnd) {
  const { todo, agent, turn } = own;
  if (ran && limit) recordUsageLimit(tx, g, ran, limit.retry_at, limit.firstPauseMs);
  else if (ran) for (const name of [ran, agent.id]) forgetUsageLimit(g, name, turn);
  if (named && limit) waitForReset(tx, g, own, named.programs);
  // After Ctrl-C or a mistyped command the agent may not come back, so any other can take the Todo.
  const kind = failure && kindOf(failure);
  const keepsClaim = named && !wasStopped(kind) && !(kind?.beforeWork && kind.retry === 'no');
  if (!todo || keepsClaim) return;
  if (todo.claim?.agent_id === agent.id) todo.claim = undefined;
  todo.last_agent = named && agent.id;
}

/** A Todo on which the agent keeps crashing must reach a person too, while other Todos succeed. */
export function countCrashedTurn(g: GoalState, { todo }: OwnTurn) {
  if (todo && maxTurnsOf(g)) todo.turns = (todo.turns ?? 0) + 1;
}

/** Slots such as `actions/1` and `actions/2` fail for the same reasons, and so share one question. */
const machineOrigin = (machine: string) => ({ kind: 'runner', key: `machine ${machine.split('/')[0]}` }) as const;

/** Whether the runs of a machine wait for a person, after failing again and again. Other machines go on. */
export const isMachineHeld = (g: GoalState, machine: string) =>
  gatesAbout(g, machineOrigin(machine)).some(({ status }) => status === 'open');

export const isAboutMachine = (gate: Gate | undefined) =>
  gate?.origin?.kind === 'runner' && !!gate.origin.key?.startsWith(machineOrigin('').key);

export function askAboutMachine(tx: Draft, g: GoalState, machine: string, failure: Failure) {
  const question = `"loopx run" has failed ${FAILURE_LIMIT} times in a row, and starts no turn on its machine. ${oneLine(failure.message, 700)}\nApprove to try again, or reject to pause the Goal.`;
  ask(tx, g, { question, origin: machineOrigin(machine) });
}

/** Blocks a named agent until a person has looked at its runner. Other agents go on. */
export function askAboutRunner(tx: Draft, g: GoalState, { agent }: OwnTurn, failure: Failure) {
  const question = `The runner of agent "${agent.id}" failed ${FAILURE_LIMIT} times in a row. ${oneLine(failure.message, 700)} Its logs are in .loopx/local/logs on its machine.\nApprove to try again, or reject to keep that agent out and have the work replanned.`;
  ask(tx, g, { question, blocks_lane: agent.id, origin: { kind: 'runner', key: agent.id } });
}

/** Renews the lease of a job's turn. If it ran out while the machine slept, that counts against nothing. */
export function renewJobTurn(tx: Draft, g: GoalState, agentId: string, turnId: string, lease: string) {
  const agent = g.agents.get(agentId);
  const turn = agent?.turn;
  if (!agent || turn?.id !== turnId || turn.state === 'fenced') return;
  const todo = g.todos.get(turn.todo ?? '');
  if (turn.state === 'lapsed' && todo?.strikes) todo.strikes = todo.strikes - 1 || undefined;
  turn.expires_at = leaseEnd(tx, lease);
  if (turn.state === 'lapsed') turn.state = 'open';
  if (todo?.claim?.agent_id === agentId) todo.claim.expires_at = turn.expires_at;
  tx.emit(g, 'turn_renewed', { turn: turnId });
}

/** The most agents that `-j` may ask for, here or on Actions. */
export const MOST_JOBS = 64;
