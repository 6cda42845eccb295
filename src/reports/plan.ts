import { effectsOf } from '../core/condition/effects.ts';
import { blockingGates } from '../core/gate/blocking.ts';
import { byAge, type GoalState, type Plan } from '../core/model.ts';

/**
 * The work that remains, as a plan. Finished Todos stay out, since in another repository they would come back open.
 * A rejected Gate that still blocks stays in, so that the work that it stopped does not start there unasked.
 */
export function planOf(g: GoalState): Plan {
  const isLive = (todo: string) => g.todos.has(todo);
  const todos = [...g.todos.values()].sort(byAge);
  const blocking = blockingGates(g);
  const active = new Set([...todos.flatMap(blocking.of), ...blocking.ofGoal()]);
  const gates = [...g.gates.values()].filter((gate) => !gate.origin && (gate.status === 'open' || active.has(gate)));
  // Writing a value as a plan keeps only the fields that the plan's schema names.
  return {
    goal: g.goal,
    todos: todos.map((todo) => ({
      ...todo,
      depends_on: todo.depends_on.filter(isLive),
      effects: effectsOf(g, todo).map(({ condition }) => condition),
    })),
    gates: gates.sort(byAge).map((gate) => ({ ...gate, blocks: gate.blocks.filter(isLive) })),
  };
}
