import type { Draft, Verdict } from './draft.ts';
import { invalid } from './errors.ts';
import { typedId } from './ids.ts';
import type { GoalState } from './model.ts';
import { pullVerdict } from './pull/standing.ts';
import { clip } from './text.ts';
import { parseTime, reached } from './time.ts';
import { currentTodo, findTodo } from './todo/find.ts';

const FORMS = {
  todo_done: 'ID',
  at: 'TIME',
  check: 'NAME',
  pushed: 'BRANCH',
  pr_open: 'BRANCH',
  ci_passed: 'N',
  pr_merged: 'N',
  release: 'TAG',
  monitor: 'ID',
} as const;

export type ConditionKind = keyof typeof FORMS;

const ARGUMENT = {
  ID: /^[a-z0-9][a-z0-9-]{0,63}$/,
  NAME: /^[a-z0-9][a-z0-9._:/-]{0,99}$/,
  N: /^[1-9]\d{0,8}$/,
  TIME: /^/,
  BRANCH: /^(?![-+])[^\p{Cc}\s~^:?*[\\]{1,250}$/u,
  TAG: /^(?![-+])[^\p{Cc}\s~^:?*[\\]{1,250}$/u,
};

export function splitCondition(condition: string): [kind: ConditionKind, argument: string] {
  const colon = condition.indexOf(':');
  return [condition.slice(0, colon) as ConditionKind, condition.slice(colon + 1)];
}

const kindOf = (typed: string) => typedId(splitCondition(typed)[0]).replaceAll('-', '_');

/** Whether text is meant as a Condition, where prose is allowed too. */
export const isCondition = (typed: string) => typed.includes(':') && Object.hasOwn(FORMS, kindOf(typed));

/** A typed Condition in the one form that is stored and compared. */
export function parseCondition(typed: string): string {
  if (isCondition(typed)) {
    const kind = kindOf(typed) as ConditionKind;
    const form = FORMS[kind];
    const text = splitCondition(typed)[1].trim();
    const spelled = {
      ID: typedId,
      NAME: typedId,
      TIME: parseTime,
      N: () => text.replace(/^#/, ''),
      BRANCH: String,
      TAG: String,
    };
    const argument = spelled[form](text);
    if (ARGUMENT[form].test(argument)) return `${kind}:${argument}`;
  }
  const forms = Object.entries(FORMS).map((pair) => pair.join(':'));
  throw invalid('invalid_condition', `"${clip(typed, 80)}" is not a Condition. The forms are ${forms.join(', ')}.`);
}

/** Parses a Condition and makes sure that what it names exists. */
export function checkedCondition(tx: Draft, g: GoalState, typed: string): string {
  const condition = parseCondition(typed);
  const [kind, argument] = splitCondition(condition);
  if (kind === 'todo_done') return `${kind}:${currentTodo(tx, g, findTodo(tx, g, argument)).id}`;
  if (kind === 'monitor' && !g.monitors.has(argument)) {
    throw invalid('unknown_monitor', `Goal ${g.goal.id} has no monitor ${argument}.`, 'loopx monitor list');
  }
  return condition;
}

/** A stop condition or a replan trigger: a Condition, or advice in prose. Empty text clears it. */
export const conditionOrProse = (tx: Draft, g: GoalState, typed: string) =>
  isCondition(typed) ? checkedCondition(tx, g, typed) : typed.trim() || undefined;

/** Judges a Condition by the state, the clock and what was just read back. */
export function judge(tx: Draft, g: GoalState, condition: string): Verdict {
  const [kind, argument] = splitCondition(condition);
  switch (kind) {
    case 'at':
      return reached(argument, tx.now) ? 'met' : 'pending';
    case 'todo_done': {
      const named = g.todos.get(argument) ?? tx.finished(g, argument);
      const status = named ? currentTodo(tx, g, named).status : 'dropped';
      return status === 'done' ? 'met' : status === 'dropped' ? 'impossible' : 'pending';
    }
    case 'monitor': {
      const monitor = g.monitors.get(argument);
      return !monitor ? 'impossible' : monitor.status === 'met' ? 'met' : judge(tx, g, monitor.condition);
    }
    case 'pr_open':
    case 'ci_passed':
    case 'pr_merged':
      return tx.observed.get(condition) ?? pullVerdict(g, kind, argument);
    default:
      return tx.observed.get(condition) ?? 'pending';
  }
}

/** Every Condition that the Goal still watches. */
export function watchedConditions(g: GoalState): string[] {
  const found = new Set<string | undefined>();
  for (const todo of g.todos.values()) if (todo.status === 'deferred') found.add(todo.defer_until);
  for (const effect of g.effects.values()) if (effect.status === 'pending') found.add(effect.condition);
  for (const monitor of g.monitors.values()) if (monitor.status === 'watching') found.add(monitor.condition);
  for (const { vision } of g.agents.values()) if (!vision?.fired) found.add(vision?.replan_when);
  if (g.goal.stop_condition !== g.progress.stop_met) found.add(g.goal.stop_condition);
  return [...found].filter((text): text is string => text !== undefined && isCondition(text));
}
