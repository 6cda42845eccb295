import type { Gate, GoalState, Todo } from '../model.ts';
import { isRejected, redirects } from './rejection.ts';

export interface Blocking {
  of(todo: Todo): Gate[];
  ofAgent(id: string | undefined): Gate[];
  /** Gates that stop every step of the Goal. */
  ofGoal(): Gate[];
}

export const openGates = (g: GoalState) => [...g.gates.values()].filter((gate) => gate.status === 'open');

export const inScope = (gate: Gate, todo: Todo) =>
  gate.scope !== undefined && todo.scopes.some((scope) => scope.toLowerCase() === gate.scope?.toLowerCase());

export const coversTodo = (gate: Gate, todo: Todo) =>
  !!gate.blocks_goal || gate.blocks.includes(todo.id) || inScope(gate, todo);

/** A redirection blocks the Todos that existed when it was given, and not those that were added after it. */
const isRejectedWork = (gate: Gate, todo: Todo) =>
  gate.blocks.includes(todo.id) ||
  (inScope(gate, todo) && Date.parse(todo.created_at ?? '') < Date.parse(gate.answer?.at ?? ''));

/** Work is blocked by an open Gate on it, and by a rejected one until a later Gate on it is approved. */
export function blockingGates(g: GoalState): Blocking {
  const gates = [...g.gates.values()].filter((gate) => gate.kind === 'user_gate');
  const active = gates.filter((gate) => gate.status === 'open' || isRejected(gate));
  // Answering loopx's own question about a timeout or the like says nothing about what was rejected.
  const approved = gates.filter(
    (gate) => gate.answer && !isRejected(gate) && (gate.origin?.kind ?? 'rejected') === 'rejected',
  );
  // A redirection blocks all that the Gate covered only until its replan is done. A plain rejection does for good.
  const awaitsReplan = (gate: Gate) => !redirects(gate) || !!g.progress.replan?.rejected?.includes(gate.id);
  const holds = (gate: Gate, todo: Todo) => (awaitsReplan(gate) ? coversTodo(gate, todo) : isRejectedWork(gate, todo));
  const blocking = (covers: (gate: Gate) => boolean) =>
    active.filter(
      (gate) =>
        covers(gate) &&
        !(gate.answer && approved.some((later) => (later.order ?? 0) > (gate.answer?.last_gate ?? 0) && covers(later))),
    );
  return {
    of: (todo) => (active.length ? blocking((gate) => holds(gate, todo)) : active),
    ofAgent: (id) => (id ? blocking((gate) => gate.blocks_lane === id && awaitsReplan(gate)) : []),
    ofGoal: () => blocking((gate) => !!gate.blocks_goal && awaitsReplan(gate)),
  };
}

/** Whether Gates hold a replan or an audit too. A rejected Gate does not, since it calls for a replan. */
export const holdPlanning = (gates: Gate[]) => gates.some((gate) => !gate.answer);

/** The live Todos that a Gate names, by id, scope or the whole Goal. */
export const coveredTodos = (g: GoalState, gate: Gate) =>
  [...g.todos.values()].filter((todo) => coversTodo(gate, todo));
