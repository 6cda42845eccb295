import type { GoalState } from '../model.ts';

/** When work last moved. Deliveries and reminders do not count. */
export function lastChange(g: GoalState): string | undefined {
  let last = g.goal.updated_at ?? g.goal.created_at;
  const consider = (time?: string) => {
    if (time && (!last || time > last)) last = time;
  };
  for (const todo of g.todos.values()) consider(todo.updated_at);
  for (const gate of g.gates.values()) consider(gate.answer?.at ?? gate.withdrawn_at ?? gate.opened_at);
  for (const pull of g.pulls.values()) consider(pull.since);
  consider(g.progress.recent.at(-1)?.at);
  return last;
}
