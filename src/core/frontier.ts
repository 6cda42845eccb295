import { type LoopxError, refused } from './errors.ts';
import { type Blocking, blockingGates } from './gate/blocking.ts';
import { type Agent, byAge, type Gate, type GoalState, type Todo } from './model.ts';
import { scopesOverlap } from './scope.ts';
import { listed, oneLine } from './text.ts';
import { durationMs, msBetween } from './time.ts';
import { DEFAULT_LEASE, liveClaim } from './todo/claim.ts';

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

/** Why a Todo cannot run. The first three hold for every lane. */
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

  constructor(
    private readonly g: GoalState,
    private readonly now: string,
  ) {
    this.gates = blockingGates(g);
  }

  /** What stops every lane. A dependency that is not live is finished. */
  obstacle(todo: Todo): Obstacle | undefined {
    const gates = this.gates.of(todo);
    if (gates.length) return { kind: 'gate', gates };
    if (todo.status !== 'open') return { kind: 'status' };
    const ids = todo.depends_on.filter((id) => this.g.todos.has(id));
    return ids.length ? { kind: 'dependency', ids } : undefined;
  }

  /** What stops this lane, or a newcomer with no capabilities. */
  obstacleFor(todo: Todo, lane: Agent | undefined): Obstacle | undefined {
    const general = this.obstacle(todo);
    if (general) return general;
    const gates = this.gates.ofLane(lane?.id);
    if (gates.length) return { kind: 'gate', gates };
    const othersHold = (each: Todo) => !!liveClaim(each, this.now) && each.claim?.agent_id !== lane?.id;
    if (othersHold(todo)) return { kind: 'claim', holder: todo };
    const names = todo.capabilities.filter((name) => !lane?.capabilities.includes(name));
    if (names.length) return { kind: 'capability', names };
    if (todo.write_scope.length === 0 || liveClaim(todo, this.now)) return undefined;
    this.claimed ??= [...this.g.todos.values()].filter((each) => each.claim);
    const holder = this.claimed.find((each) => othersHold(each) && scopesOverlap(each.write_scope, todo.write_scope));
    return holder && { kind: 'write_scope', holder };
  }

  stateOf(todo: Todo): TodoState {
    if (todo.status !== 'open') return todo.status;
    return this.obstacle(todo) ? 'blocked' : liveClaim(todo, this.now) ? 'claimed' : 'ready';
  }

  /** The lane's own claim, then work that it parked, then by priority and age. Work that just came back to another lane goes last. */
  next(lane: Agent | undefined): Todo | undefined {
    const rank = (todo: Todo) => {
      if (lane && todo.claim?.agent_id === lane.id) return 0;
      if (!todo.last_agent) return 2;
      if (todo.last_agent === lane?.id) return 1;
      return msBetween(todo.updated_at ?? this.now, this.now) < durationMs(DEFAULT_LEASE) ? 3 : 2;
    };
    let best: Todo | undefined;
    for (const todo of this.g.todos.values()) {
      if (best && (rank(todo) - rank(best) || todo.priority - best.priority || byAge(todo, best)) > 0) continue;
      if (!this.obstacleFor(todo, lane)) best = todo;
    }
    return best;
  }

  requireRunnable(todo: Todo, lane: Agent) {
    const obstacle = this.obstacleFor(todo, lane);
    if (obstacle) throw refusal(todo, obstacle);
  }

  requireUnblocked(todo: Todo, lane: Agent | undefined) {
    const gates = this.gates.ofLane(lane?.id);
    const obstacle = this.obstacle(todo) ?? (gates.length ? { kind: 'gate' as const, gates } : undefined);
    if (obstacle) throw refusal(todo, obstacle);
  }
}

export function describeObstacle(todo: Todo, obstacle: Obstacle): string {
  switch (obstacle.kind) {
    case 'status':
      return todo.defer_until ? `is deferred until ${todo.defer_until}` : `is ${todo.status.replace('_', ' ')}`;
    case 'gate':
      return `is blocked by ${listed(obstacle.gates.map((gate) => `${gate.answer ? 'the rejected ' : ''}Gate ${gate.id} (${oneLine(gate.question, 80)})`))}`;
    case 'dependency':
      return `waits for ${listed(obstacle.ids)}`;
    case 'claim':
      return `is held by ${todo.claim?.agent_id} until ${todo.claim?.expires_at}`;
    case 'write_scope':
      return `may change the same files as ${obstacle.holder.id}, which ${obstacle.holder.claim?.agent_id} holds`;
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
};

const refusal = (todo: Todo, obstacle: Obstacle): LoopxError =>
  refused(CODES[obstacle.kind], `Todo ${todo.id} ${describeObstacle(todo, obstacle)}.`, 'loopx status');
