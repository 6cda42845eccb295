import { behindMonitor, parseCondition, splitCondition, watchedConditions } from './condition/condition.ts';
import type { ErrorCode } from './error-codes.ts';
import { messageOf, refused } from './errors.ts';
import type { GoalState, Todo } from './model.ts';
import { durationMs } from './time.ts';

/** A broken rule that no schema can see, and the record to look at. */
export interface Violation {
  code: ErrorCode;
  kind: 'goal' | 'todos' | 'gates' | 'effects' | 'monitors';
  id: string;
  field: string;
  message: string;
}

/** The Todo that a Condition waits for, as a list of one or none. */
function awaitedTodo(g: GoalState, condition: string | undefined): string[] {
  const [kind, id] = splitCondition(behindMonitor(g, condition ?? ''));
  return kind === 'todo_done' ? [id] : [];
}

/** Finds a cycle of waits without recursion, since one chain may hold every Todo. */
export function findCycle(g: GoalState): string[] | undefined {
  const viaEffects = new Map<string, string[]>();
  for (const { todo, condition } of g.effects.values())
    viaEffects.set(todo, [...(viaEffects.get(todo) ?? []), ...awaitedTodo(g, condition)]);
  const edges = (todo: Todo) => [
    ...todo.depends_on,
    ...awaitedTodo(g, todo.defer_until),
    ...(viaEffects.get(todo.id) ?? []),
  ];
  const cleared = new Set<string>();
  const path = new Set<string>();
  const waits = (todo: Todo) => todo.depends_on.length > 0 || !!todo.defer_until || viaEffects.has(todo.id);
  const stack: { id?: string; rest: string[] }[] = [
    {
      rest: [...g.todos.values()]
        .filter(waits)
        .map(({ id }) => id)
        .reverse(),
    },
  ];
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const id = top.rest.pop();
    const todo = id === undefined ? undefined : g.todos.get(id);
    if (id === undefined) {
      stack.pop();
      if (top.id && path.delete(top.id)) cleared.add(top.id);
    } else if (path.has(id)) {
      return [...[...path].slice([...path].indexOf(id)), id];
    } else if (todo && waits(todo) && !cleared.has(id)) {
      path.add(id);
      stack.push({ id, rest: edges(todo) });
    }
  }
  return undefined;
}

function todoFault(
  g: GoalState,
  todo: Todo,
  wasFinished: (id: string) => boolean,
): [field: string, message: string] | undefined {
  if (todo.status !== 'open' && todo.status !== 'deferred' && todo.status !== 'in_review')
    return ['status', `is ${todo.status} but lies among the live Todos`];
  if ((todo.status === 'deferred') !== (todo.defer_until !== undefined))
    return ['defer_until', 'needs both "status: deferred" and defer_until, or neither'];
  if (todo.claim && !g.agents.has(todo.claim.agent_id))
    return ['claim', `is held by the unknown agent "${todo.claim.agent_id}"`];
  if (todo.claim && todo.claim.epoch !== todo.epoch) return ['claim', 'has a claim from another epoch'];
  if (g.gates.has(todo.id)) return ['id', 'has the id of a Gate'];
  const unknown = todo.depends_on.find((id) => !g.todos.has(id) && !wasFinished(id));
  return unknown ? ['depends_on', `depends on "${unknown}", which does not exist`] : undefined;
}

/** The first rule that the live records of a Goal break together. */
export function violationIn(g: GoalState, wasFinished: (id: string) => boolean): Violation | undefined {
  const broken = (
    kind: Violation['kind'],
    id: string,
    field: string,
    message: string,
    code: ErrorCode = 'invalid_state',
  ) => ({
    code,
    kind,
    id,
    field,
    message,
  });
  for (const todo of g.todos.values()) {
    const fault = todoFault(g, todo, wasFinished);
    if (fault) return broken('todos', todo.id, fault[0], `Todo "${todo.id}" ${fault[1]}`);
  }
  for (const { id, status, answer } of g.gates.values()) {
    if ((status === 'answered') !== (answer !== undefined))
      return broken('gates', id, 'status', `Gate "${id}" needs both "status: answered" and an answer, or neither`);
  }
  for (const { id, todo } of g.effects.values()) {
    if (!g.todos.has(todo))
      return broken('effects', id, 'todo', `Effect "${id}" belongs to "${todo}", which is not live`);
  }
  for (const { id, condition } of g.monitors.values()) {
    if (condition.startsWith('monitor:'))
      return broken('monitors', id, 'condition', `Monitor "${id}" cannot watch another monitor`);
  }
  try {
    for (const condition of watchedConditions(g)) parseCondition(condition);
    for (const duration of [
      g.goal.quota.window,
      g.goal.overdue_after,
      ...[...g.monitors.values()].map(({ every }) => every),
    ])
      if (duration) durationMs(duration);
  } catch (error) {
    return broken('goal', g.goal.id, 'id', messageOf(error));
  }
  const cycle = findCycle(g);
  const shown = cycle && (cycle.length > 40 ? [...cycle.slice(0, 20), '…', ...cycle.slice(-20)] : cycle);
  return cycle?.[0]
    ? broken(
        'todos',
        cycle[0],
        'depends_on',
        `These Todos wait for each other: ${shown?.join(' -> ')}`,
        'dependency_cycle',
      )
    : undefined;
}

/** Turns away a command that would break a rule. */
export function rejectViolation({ code, message }: Violation): never {
  throw refused(code, `${message}.`, 'loopx todo list');
}
