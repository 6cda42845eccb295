import { effectsOf } from '../effects.ts';
import { blockingGates } from '../gate/blocking.ts';
import { byAge, type GoalState, type Plan } from '../model.ts';

/**
 * The work that remains, as a plan. Finished Todos stay out, since in another repository they would come back open.
 * A rejected Gate that still blocks stays in, so that the work that it stopped does not start there unasked.
 */
export function planOf(g: GoalState): Plan {
  const { id, objective, acceptance, stop_condition, checks, done_when, quota, overdue_after, card } = g.goal;
  const isLive = (todo: string) => g.todos.has(todo);
  const todos = [...g.todos.values()].sort(byAge);
  const blocking = blockingGates(g);
  const active = new Set([...todos.flatMap(blocking.of), ...blocking.ofGoal()]);
  const gates = [...g.gates.values()].filter((gate) => !gate.origin && (gate.status === 'open' || active.has(gate)));
  return {
    goal: { id, objective, acceptance, stop_condition, checks, done_when, quota, overdue_after, card },
    todos: todos.map((todo) => {
      const {
        id,
        title,
        priority,
        body,
        labels,
        scopes,
        capabilities,
        write_scope,
        checks,
        branch,
        pr,
        issue,
        defer_until,
      } = todo;
      return {
        ...{
          id,
          title,
          priority,
          body,
          labels,
          scopes,
          capabilities,
          write_scope,
          checks,
          branch,
          pr,
          issue,
          defer_until,
        },
        depends_on: todo.depends_on.filter(isLive),
        effects: effectsOf(g, todo).map(({ condition }) => condition),
      };
    }),
    gates: gates
      .sort(byAge)
      .map(({ id, question, kind, options, scope, authority, blocks, blocks_lane, blocks_goal, pr }) => ({
        ...{ id, question, kind, options, scope, authority, blocks_lane, blocks_goal, pr },
        blocks: blocks.filter(isLive),
      })),
  };
}
