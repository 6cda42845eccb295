import { findAgent } from '../agent.ts';
import type { Draft } from '../draft.ts';
import { refused } from '../errors.ts';
import { chosenId, typedId } from '../ids.ts';
import { type Agent, type GoalPlan, type GoalState, unique } from '../model.ts';
import { fence } from '../turn/open.ts';
import { createGoal, editGoal } from './edit.ts';
import { goalExists, healthyGoal, openGoalIds, requireUnclosed, selectGoalId, selectionGate } from './select.ts';

export interface StartRequest {
  goal: GoalPlan;
  agent_id?: string;
  new_peer?: boolean;
  capabilities?: string[];
  /** The surface that was declared or proved. */
  host_surface?: string;
  /** The surfaces that the host's metadata leaves open. */
  surfaces: readonly string[];
  /** A digest of the host's thread id. */
  thread?: string;
  /** The agent that this thread is bound to in a Goal. */
  boundAgent(goal: string): string | undefined;
  /** The caller's command line without its identity flags, to be repeated with each choice. */
  command: string;
}

function chooseGoal(tx: Draft, { goal }: StartRequest, command: string): GoalState {
  const isNew = goal.id === undefined ? openGoalIds(tx.state).length === 0 : !goalExists(tx.state, typedId(goal.id));
  if (isNew && goal.objective !== undefined) {
    const g = createGoal(tx, goal);
    editGoal(tx, g, goal);
    return g;
  }
  const g = healthyGoal(tx.state, selectGoalId(tx.state, goal.id, command));
  requireUnclosed(g);
  if (goal.objective === undefined || goal.objective.trim() === g.goal.objective) {
    if (goal.objective === undefined) editGoal(tx, g, goal);
    return g;
  }
  const choices = [
    { id: g.goal.id, command: `loopx start-goal --goal-id ${g.goal.id}` },
    { id: 'NEW', command: `${command} --goal-id NEW` },
  ];
  throw selectionGate(
    'goal_selection_gate',
    'select_goal',
    `Goal "${g.goal.id}" has another objective. Join it, or give the new Goal an id of its own.`,
    choices,
  );
}

function chooseAgent(tx: Draft, g: GoalState, request: StartRequest, command: string): Agent {
  const bound = g.agents.get(request.boundAgent(g.goal.id) ?? '');
  if (bound) {
    if (request.agent_id && typedId(request.agent_id) !== bound.id)
      tx.warnings.push(`This thread is bound to agent "${bound.id}", and keeps it.`);
    return bound;
  }
  const fresh = request.new_peer || g.agents.size === 0;
  const register = { id: 'NAME', command: `${command}${g.agents.size ? ' --new-peer' : ''} --agent-id NAME` };
  if (request.agent_id === undefined) {
    if (fresh)
      throw selectionGate(
        'fresh_agent_registration_required',
        'register_fresh_agent',
        'Choose a name for the new agent.',
        [register],
      );
    const agents = [...g.agents.keys()].sort().map((id) => ({ id, command: `${command} --agent-id ${id}` }));
    throw selectionGate(
      'thread_binding_selection_required',
      'select_agent_identity',
      'This thread has no agent. Continue one, or join as a new peer.',
      [...agents, register],
    );
  }
  if (!fresh) return findAgent(g, request.agent_id, request.host_surface);
  const id = chosenId(request.agent_id);
  if (g.agents.has(id))
    throw refused(
      'agent_exists',
      `Agent "${id}" exists already, so it is no new peer.`,
      `${command} --agent-id ${id}`,
      register.command,
    );
  const agent = {
    id,
    host_surface: request.host_surface,
    thread: request.thread,
    capabilities: [],
    spends: [],
    created_at: tx.now,
  };
  g.agents.set(id, agent);
  tx.emit(g, 'agent_registered', { agent: id, host: request.host_surface });
  return agent;
}

/** An agent that runs in a plain shell stays there, as long as nothing points to another host. */
function surfaceOf(g: GoalState, { host_surface, agent_id = '', surfaces }: StartRequest): string | undefined {
  const staysInShell = g.agents.get(typedId(agent_id))?.host_surface === 'shell' && surfaces.includes('shell');
  return host_surface ?? (staysInShell ? 'shell' : undefined);
}

/** The start contract: Goal, host surface and agent are each declared or bound, never guessed. */
export function startGoal(tx: Draft, request: StartRequest): { g: GoalState; agent: Agent } {
  const flag = (name: string, value?: string) => (value ? ` --${name} ${typedId(value)}` : '');
  const host = flag('host-surface', request.host_surface);
  const peer = request.new_peer ? ' --new-peer' : '';
  const identity = `${peer}${flag('agent-id', request.agent_id)}`;
  const g = chooseGoal(tx, request, `${request.command}${host}${identity}`);
  const command = `${request.command} --goal-id ${g.goal.id}`;
  const host_surface = surfaceOf(g, request);
  if (!host_surface) {
    const choices = request.surfaces.map((id) => ({ id, command: `${command}${identity} --host-surface ${id}` }));
    throw selectionGate(
      'host_selection_gate',
      'select_host_surface',
      'Nothing proves which host this is. Declare it with --host-surface; shell serves for any that is not listed.',
      choices,
    );
  }
  const agent = chooseAgent(tx, g, request, `${command}${host}`);
  if (agent.thread !== request.thread || agent.host_surface !== host_surface) {
    if (agent.turn) fence(agent.turn, `agent "${agent.id}" was continued from another thread`);
    if (agent.host_surface !== host_surface) agent.cadence = undefined;
    Object.assign(agent, { thread: request.thread, host_surface });
    tx.emit(g, 'agent_continued', { agent: agent.id, host: host_surface });
  }
  if (request.capabilities) agent.capabilities = unique(request.capabilities.map(typedId).filter(Boolean));
  return { g, agent };
}
