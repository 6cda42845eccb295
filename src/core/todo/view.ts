import { effectsOf } from '../condition/effects.ts';
import { describeObstacle, type Frontier, type TodoState } from '../frontier.ts';
import type { Effect, GoalState, Todo } from '../model.ts';
import { type ProofLabel, todoLabel } from '../proof/label.ts';
import { wholeNote } from './note.ts';

/** A Todo in a list. */
export interface TodoRow extends Pick<Todo, 'id' | 'title' | 'priority' | 'claim' | 'branch' | 'pr' | 'self_reported'> {
  state: TodoState;
  /** How much stands behind work that is finished or in review. */
  proof?: ProofLabel;
  labels?: string[];
  depends_on?: string[];
  /** Why it cannot run, in words. */
  why?: string;
}

export interface TodoView extends Todo {
  state: TodoState;
  proof?: ProofLabel;
  why?: string;
  /** The Gates that block it. */
  gates: string[];
  effects: Effect[];
}

function standing(frontier: Frontier, todo: Todo) {
  const state = frontier.stateOf(todo);
  const obstacle = state === 'blocked' || state === 'deferred' ? frontier.obstacle(todo) : undefined;
  return { state, why: obstacle && describeObstacle(todo, obstacle), proof: todoLabel(todo) };
}

export function todoRow(frontier: Frontier, todo: Todo): TodoRow {
  const { id, title, priority, claim, branch, pr, self_reported, labels, depends_on } = todo;
  const { state, why, proof } = standing(frontier, todo);
  return { id, title, state, priority, claim, why, labels, depends_on, branch, pr, self_reported, proof };
}

export const todoView = (frontier: Frontier, g: GoalState, todo: Todo): TodoView => ({
  ...todo,
  ...standing(frontier, todo),
  notes: todo.notes.map(wholeNote),
  gates: g.todos.has(todo.id) ? frontier.gates.of(todo).map(({ id }) => id) : [],
  effects: effectsOf(g, todo),
});
