import { type LoopxError, refused } from './errors.ts';
import { type Blocking, blockingGates } from './gate/blocking.ts';
import { Line } from './landing/line.ts';
import { type Agent, byAge, type Gate, type GoalState, type Todo } from './model.ts';
import { scopesOverlap } from './scope.ts';
import { listed, oneLine, quotedIds } from './text.ts';
import { durationMs, msBetween } from './time.ts';
import { DEFAULT_LEASE, liveClaim } from './todo/lease.ts';

export const TODO_STATES = [
  'ready',
  'claimed',
  'blocked',
  'deferred',
  'in_review',
  'done',
  'superseded',
  'dropped',
] as const;
export type TodoState = (typeof TODO_STATES)[number];

/** Why a Todo cannot run. The first three hold for every agent. */
export type Obstacle =
  | { kind: 'status' }
  | { kind: 'gate'; gates: Gate[] }
  | { kind: 'dependency'; ids: string[] }
  | { kind: 'claim' | 'write_scope'; holder: Todo }
  | { kind: 'capability'; names: string[] };

/** Which Todos can run at one moment, and for whom. */
export class Frontier {
  readonly gates: Blocking;
  private claimed?: Todo[];
  private line?: Line;

  constructor(
    private readonly g: GoalState,
    private readonly now: string,
  ) {
    this.gates = blockingGates(g);
  }

  /** What stops every agent. A dependency that is not live is finished. */
  obstacle(todo: Todo): Obstacle | undefined {
    const gates = this.gates.of(todo);
    if (gates.length) return { kind: 'gate', gates };
    if (todo.status !== 'open') return { kind: 'status' };
    const ids = todo.depends_on.filter((id) => this.g.todos.has(id));
    return ids.length ? { kind: 'dependency', ids } : undefined;
  }

  /** Why this agent may not even go on with the Todo: something that stops every agent, or a Gate on this agent. */
  blockFor(todo: Todo, agentId: string | undefined): Obstacle | undefined {
    const general = this.obstacle(todo);
    if (general) return general;
    const gates = this.gates.ofAgent(agentId);
    return gates.length ? { kind: 'gate', gates } : undefined;
  }

  /**
   * What keeps this agent from starting the Todo. With no agent given, it is judged for one that has no capabilities.
   */
  obstacleFor(todo: Todo, agent: Agent | undefined): Obstacle | undefined {
    const block = this.blockFor(todo, agent?.id);
    if (block) return block;
    const othersHold = (each: Todo) => !!liveClaim(each, this.now) && each.claim?.agent_id !== agent?.id;
    if (othersHold(todo)) return { kind: 'claim', holder: todo };
    const names = todo.capabilities.filter((name) => !agent?.capabilities.includes(name));
    if (names.length) return { kind: 'capability', names };
    if (liveClaim(todo, this.now)) return undefined;
    this.line ??= new Line(this.g, this.gates);
    const ids = this.line.ahead(todo).map(({ id }) => id);
    if (ids.length) return { kind: 'dependency', ids };
    if (todo.write_scope.length === 0) return undefined;
    this.claimed ??= [...this.g.todos.values()].filter((each) => each.claim);
    const holder = this.claimed.find((each) => othersHold(each) && scopesOverlap(each.write_scope, todo.write_scope));
    return holder && { kind: 'write_scope', holder };
  }

  stateOf(todo: Todo): TodoState {
    if (todo.status !== 'open') return todo.status;
    return this.obstacle(todo) ? 'blocked' : liveClaim(todo, this.now) ? 'claimed' : 'ready';
  }

  /**
   * The Todo that this agent should take. First comes the one that it has claimed, then one that it worked on before a
   * wait, then the rest by priority and age. A Todo that another agent has only just left comes last, so that this
   * other agent gets it back.
   */
  next(agent: Agent | undefined): Todo | undefined {
    const rank = (todo: Todo) => {
      if (agent && todo.claim?.agent_id === agent.id) return 0;
      if (!todo.last_agent) return 2;
      if (todo.last_agent === agent?.id) return 1;
      return msBetween(todo.updated_at ?? this.now, this.now) < durationMs(DEFAULT_LEASE) ? 3 : 2;
    };
    let best: Todo | undefined;
    for (const todo of this.g.todos.values()) {
      if (best && (rank(todo) - rank(best) || todo.priority - best.priority || byAge(todo, best)) > 0) continue;
      if (!this.obstacleFor(todo, agent)) best = todo;
    }
    return best;
  }

  requireRunnable(todo: Todo, agent: Agent) {
    const obstacle = this.obstacleFor(todo, agent);
    if (obstacle) throw refusal(todo, obstacle);
  }

  requireUnblocked(todo: Todo, agent: Agent | undefined) {
    const obstacle = this.blockFor(todo, agent?.id);
    if (obstacle) throw refusal(todo, obstacle);
  }
}

/** `name` puts ids into words. The `why` of a Todo in a list has them bare, and an error quotes them. */
export function describeObstacle(todo: Todo, obstacle: Obstacle, name = listed): string {
  switch (obstacle.kind) {
    case 'status':
      return todo.defer_until ? `is deferred until ${todo.defer_until}` : `is ${todo.status.replace('_', ' ')}`;
    case 'gate':
      return `is blocked by ${listed(obstacle.gates.map((gate) => `${gate.answer ? 'the rejected ' : ''}Gate ${name([gate.id])} (${oneLine(gate.question, 80)})`))}`;
    case 'dependency':
      return `waits for ${name(obstacle.ids)}`;
    case 'claim':
      return `is held by ${name([todo.claim?.agent_id ?? ''])} until ${todo.claim?.expires_at}`;
    case 'write_scope':
      return `may change the same files as ${name([obstacle.holder.id])}, which ${name([obstacle.holder.claim?.agent_id ?? ''])} holds`;
    case 'capability':
      return `needs the capability ${listed(obstacle.names)}`;
  }
}

const CODES = {
  status: 'todo_not_open',
  gate: 'gate_blocked',
  dependency: 'dependency_open',
  claim: 'claim_held',
  write_scope: 'write_scope_conflict',
  capability: 'capability_missing',
} as const;

const refusal = (todo: Todo, obstacle: Obstacle): LoopxError =>
  refused(CODES[obstacle.kind], `Todo "${todo.id}" ${describeObstacle(todo, obstacle, quotedIds)}.`, 'loopx status');
