import type { Agent, Effect, Gate, Goal, Monitor, Progress, Pull, Settings, Todo } from '../generated/types.ts';

export type * from '../generated/types.ts';

/** Everything that is live in one Goal. Finished Todos and evidence are history, and are read by id. */
export interface GoalState {
  goal: Goal;
  progress: Progress;
  agents: Map<string, Agent>;
  todos: Map<string, Todo>;
  gates: Map<string, Gate>;
  monitors: Map<string, Monitor>;
  effects: Map<string, Effect>;
  pulls: Map<string, Pull>;
}

/** A stored record that breaks its schema or a rule. */
export interface StateProblem {
  goal?: string;
  file: string;
  line: number;
  message: string;
  commit?: string;
}

/** A Goal with a problem is listed in `problems` and left out of `goals`, so no rule ever sees a bad record. */
export interface State {
  settings: Settings;
  goals: Map<string, GoalState>;
  problems: StateProblem[];
}

export const emptyGoalState = (goal: Goal): GoalState => ({
  goal,
  progress: { done: 0, superseded: 0, dropped: 0, recent: [], idle_turns: 0 },
  agents: new Map(),
  todos: new Map(),
  gates: new Map(),
  monitors: new Map(),
  effects: new Map(),
  pulls: new Map(),
});

export const describeProblem = ({ file, line, message, commit }: StateProblem) =>
  `${file}:${line}${commit ? ` (commit ${commit.slice(0, 10)})` : ''}: ${message}`;

/** Oldest first. Records written by hand carry no order, and come last. */
export const byAge = (a: { id: string; order?: number }, b: { id: string; order?: number }) =>
  (a.order ?? Number.MAX_SAFE_INTEGER) - (b.order ?? Number.MAX_SAFE_INTEGER) || (a.id < b.id ? -1 : 1);

export function lastOrder(records: Map<string, { order?: number }>): number {
  let last = 0;
  for (const { order = 0 } of records.values()) last = Math.max(last, order);
  return last;
}

export const unique = <T>(items: Iterable<T>): T[] => [...new Set(items)];

export const same = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

/** The fields that were given, so that spreading them leaves the others as they are. */
export const given = <T extends object>(fields: T) =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Partial<T>;
