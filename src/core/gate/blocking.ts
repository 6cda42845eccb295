import type { Gate, GoalState, Todo } from '../model.ts';

export interface Blocking {
  of(todo: Todo): Gate[];
  ofAgent(id: string | undefined): Gate[];
  /** Gates that stop every step of the Goal. */
  ofGoal(): Gate[];
}

export const openGates = (g: GoalState) => [...g.gates.values()].filter((gate) => gate.status === 'open');

export const isRejected = (gate: Gate) => gate.answer?.choice === 'reject';

export const coversTodo = (gate: Gate, todo: Todo) =>
  !!gate.blocks_goal ||
  gate.blocks.includes(todo.id) ||
  (gate.scope !== undefined && todo.scopes.some((scope) => scope.toLowerCase() === gate.scope?.toLowerCase()));

/** Work is blocked by an open Gate on it, and by a rejected one until a later Gate on it is approved. */
export function blockingGates(g: GoalState): Blocking {
  const gates = [...g.gates.values()].filter((gate) => gate.kind === 'user_gate');
  const active = gates.filter((gate) => gate.status === 'open' || isRejected(gate));
  // Answering loopx's own question about a timeout or the like says nothing about what was rejected.
  const approved = gates.filter(
    (gate) => gate.answer && !isRejected(gate) && (gate.origin?.kind ?? 'rejected') === 'rejected',
  );
  const blocking = (covers: (gate: Gate) => boolean) =>
    active.filter(
      (gate) =>
        covers(gate) &&
        !(gate.answer && approved.some((later) => (later.order ?? 0) > (gate.answer?.last_gate ?? 0) && covers(later))),
    );
  return {
    of: (todo) => (active.length ? blocking((gate) => coversTodo(gate, todo)) : active),
    ofAgent: (id) => (id ? blocking((gate) => gate.blocks_lane === id) : []),
    ofGoal: () => blocking((gate) => !!gate.blocks_goal),
  };
}

/** The live Todos that a Gate names, by id, scope or the whole Goal. */
export const coveredTodos = (g: GoalState, gate: Gate) =>
  [...g.todos.values()].filter((todo) => coversTodo(gate, todo));
