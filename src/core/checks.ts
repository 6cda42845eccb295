import { splitCondition, watchedConditions } from './condition/condition.ts';
import type { Draft } from './draft.ts';
import { invalid, refused } from './errors.ts';
import { typedId } from './ids.ts';
import { type Command, type GoalState, type Todo, unique } from './model.ts';
import { requirePerson } from './people.ts';
import { listed } from './text.ts';
import { durationMs } from './time.ts';

export const timeoutOf = (command: Command) => durationMs(command.timeout ?? '10m');

/** The checks that a Todo must pass: its own and the Goal's. */
export const checksOf = (g: GoalState, todo: Todo) => unique([...g.goal.checks, ...todo.checks]);

export const acceptanceChecks = (g: GoalState) => unique(g.goal.acceptance.flatMap((item) => item.check ?? []));

/** The checks that only the acceptance asks of these Todos. Each guards their delivery once it has passed. */
export const acceptanceOnlyChecks = (g: GoalState, todos: Todo[]) =>
  acceptanceChecks(g).filter((name) => !todos.some((todo) => checksOf(g, todo).includes(name)));

/** The checks that a Todo's work must not weaken: its own, those of the other open Todos, and those of the acceptance. */
export const guardedChecks = (g: GoalState, todo: Todo) =>
  unique([...checksOf(g, todo), ...acceptanceChecks(g), ...[...g.todos.values()].flatMap(({ checks }) => checks)]);

const pinOf = (g: GoalState, name: string) =>
  Object.hasOwn(g.goal.pins ?? {}, name) ? g.goal.pins?.[name] : undefined;

function unknownCheck(tx: Draft, name: string) {
  const known = [...(tx.context.checks?.keys() ?? [])];
  const hint = known.length ? `It defines ${listed(known, 20)}.` : `Add "checks: { ${name}: { run: COMMAND } }" to it.`;
  return invalid('unknown_check', `.loopx/config.yaml defines no check named "${name}". ${hint}`);
}

/**
 * Check names as they are stored. An unknown name is refused if the config defines any check. If it defines none, the
 * plan may simply have been written first, so that is only a warning.
 */
export function namedChecks(tx: Draft, g: GoalState, typed: string[]): string[] {
  const names = unique(typed.map(typedId));
  for (const name of names) {
    if (pinOf(g, name) || tx.context.checks?.has(name)) continue;
    if (tx.context.checks?.size) throw unknownCheck(tx, name);
    tx.warnings.push(`Check "${name}" is not defined in .loopx/config.yaml yet. It is pinned once it is.`);
  }
  return names;
}

/** Pins each check that the Goal names for the first time. */
export function pinNewChecks(tx: Draft, g: GoalState) {
  if (!tx.context.checks?.size) return;
  const watched = watchedConditions(g).map(splitCondition);
  const names = new Set([
    ...g.goal.checks,
    ...acceptanceChecks(g),
    ...watched.flatMap(([kind, name]) => (kind === 'check' ? name : [])),
  ]);
  for (const todo of g.todos.values()) for (const name of todo.checks) names.add(name);
  for (const name of names) if (!pinOf(g, name) && tx.context.checks.has(name)) pinCheck(tx, g, name);
}

/** Takes today's definition of a check as the one that counts. Replacing a pin is a person's act. */
export function pinCheck(tx: Draft, g: GoalState, name: string) {
  const digest = tx.context.checks?.get(name);
  if (!digest) throw unknownCheck(tx, name);
  if (digest === pinOf(g, name)) return;
  if (pinOf(g, name)) requirePerson(tx, `pin a new definition of check "${name}"`);
  g.goal.pins = { ...g.goal.pins, [name]: digest };
}

/** Refuses a check that this work tree does not define as it was pinned. */
export function requirePinned(tx: Draft, g: GoalState, name: string) {
  const [pin, digest] = [pinOf(g, name), tx.context.checks?.get(name)];
  if (!pin && !digest) throw unknownCheck(tx, name);
  if (!pin || pin === digest) return;
  throw refused(
    'check_changed',
    `Check "${name}" ${digest ? 'has changed' : 'has gone from .loopx/config.yaml'} since the Goal pinned it. Restore it, fetch the commit that has it, or have a person pin it anew.`,
    'git log -p -- .loopx/config.yaml',
    `loopx goal edit --goal-id ${g.goal.id} --pin ${name} --as-person`,
  );
}

/** Refuses to start work that could never be completed here, since a pinned check is missing or different. */
export function requireCheckable(tx: Draft, g: GoalState, todo: Todo) {
  for (const name of checksOf(g, todo)) if (pinOf(g, name)) requirePinned(tx, g, name);
}

/** Makes a commit's config the one that every runner uses. The draft's checks must be that commit's. */
export function pinConfig(tx: Draft, g: GoalState, commit: string) {
  if (g.goal.config === commit) return;
  if (g.goal.config) requirePerson(tx, 'pin another config');
  g.goal.config = commit;
  for (const name of Object.keys(g.goal.pins ?? {})) pinCheck(tx, g, name);
  tx.emit(g, 'config_pinned', { commit });
}

/** The checks of the Goal as a whole: those for every Todo, and those of its acceptance. */
export const checksOfGoal = (g: GoalState) => unique([...g.goal.checks, ...acceptanceChecks(g)]);

/** Every check that the Goal or one of its live Todos names. */
export const checksNamedIn = (g: GoalState) =>
  unique([...checksOfGoal(g), ...[...g.todos.values()].flatMap(({ checks }) => checks)]);
