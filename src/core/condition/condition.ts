import type { Draft, Verdict } from '../draft.ts';
import { invalid } from '../errors.ts';
import { typedId } from '../ids.ts';
import type { Effect, GoalState } from '../model.ts';
import { clip } from '../text.ts';
import { parseTime } from '../time.ts';
import type { ConditionKind } from './kinds.ts';
import { CONDITION_KINDS } from './kinds.ts';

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

export const rulesOf = (condition: string) => CONDITION_KINDS[splitCondition(condition)[0]];

/** The number of the pull request that a Condition names, if it names one. */
export const pullNamedBy = (condition: string) =>
  rulesOf(condition).argument === 'N' ? Number(splitCondition(condition)[1]) : undefined;

/** The Condition that a monitor watches, or else the Condition itself. */
export const behindMonitor = (g: GoalState, condition: string) =>
  (condition.startsWith('monitor:') && g.monitors.get(splitCondition(condition)[1])?.condition) || condition;

const kindOf = (typed: string) => typedId(splitCondition(typed)[0]).replaceAll('-', '_');

/** Whether text is meant as a Condition, where prose is allowed too. */
export const isCondition = (typed: string) => typed.includes(':') && Object.hasOwn(CONDITION_KINDS, kindOf(typed));

/** A typed Condition in the one form that is stored and compared. */
export function parseCondition(typed: string): string {
  if (isCondition(typed)) {
    const kind = kindOf(typed) as ConditionKind;
    const form = CONDITION_KINDS[kind].argument;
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
  const forms = Object.entries(CONDITION_KINDS).map(([kind, { argument }]) => `${kind}:${argument}`);
  throw invalid('invalid_condition', `"${clip(typed, 80)}" is not a Condition. The forms are ${forms.join(', ')}.`);
}

/** Parses a Condition and makes sure that what it names exists. */
export function checkedCondition(tx: Draft, g: GoalState, typed: string): string {
  const [kind, argument] = splitCondition(parseCondition(typed));
  return `${kind}:${CONDITION_KINDS[kind].resolve?.(tx, g, argument) ?? argument}`;
}

/** A stop condition or a replan trigger: a Condition, or advice in prose. Empty text clears it. */
export const conditionOrProse = (tx: Draft, g: GoalState, typed: string) =>
  isCondition(typed) ? checkedCondition(tx, g, typed) : typed.trim() || undefined;

/** Judges a Condition by the state, the clock and what was just read back. */
export function judge(tx: Draft, g: GoalState, condition: string): Verdict {
  const [kind, argument] = splitCondition(condition);
  return tx.observed.get(condition) ?? CONDITION_KINDS[kind].judge(tx, g, argument, (other) => judge(tx, g, other));
}

/** Every Condition that the Goal still watches. `effects` chooses among the pending effects. */
export function watchedConditions(g: GoalState, { effects = (_: Effect): boolean => true } = {}): string[] {
  const found = new Set<string | undefined>();
  for (const todo of g.todos.values()) if (todo.status === 'deferred') found.add(todo.defer_until);
  for (const effect of g.effects.values())
    if (effect.status === 'pending' && effects(effect)) found.add(effect.condition);
  for (const monitor of g.monitors.values()) if (monitor.status === 'watching') found.add(monitor.condition);
  for (const { vision } of g.agents.values()) if (!vision?.fired) found.add(vision?.replan_when);
  if (g.goal.stop_condition !== g.progress.stop_met) found.add(g.goal.stop_condition);
  return [...found].filter((text): text is string => text !== undefined && isCondition(text));
}

/** The id of the Todo that a Condition waits for, if it waits for one. */
export const todoNamedBy = (condition: string | undefined) => condition?.match(/^todo_done:(.+)/)?.[1];
