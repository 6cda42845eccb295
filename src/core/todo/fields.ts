/** Everything that differs between the fields of a Todo. A new field is a new row here. */

import { namedChecks } from '../checks.ts';
import type { Draft } from '../draft.ts';
import { invalid } from '../errors.ts';
import type { FieldRules } from '../fields.ts';
import { FACT, PLAN, STAMP } from '../fields.ts';
import { typedId } from '../ids.ts';
import type { GoalState, Todo, TodoPlan } from '../model.ts';
import { unique } from '../model.ts';
import { parseGlob, requireValidGlob, scopeWithin } from '../scope.ts';
import { required } from '../text.ts';
import { currentTodo, findTodo } from './find.ts';

/** The fields that a plan sets as they are. The others of a plan are an id, effects and a deferral. */
type Editable = Exclude<keyof TodoPlan, 'id' | 'effects' | 'defer_until'>;

export interface EditableRules<Field extends Editable> extends FieldRules {
  /** The value to store for what was typed. Nothing clears the field. */
  parse(typed: NonNullable<TodoPlan[Field]>, tx: Draft, g: GoalState, todo: Todo): Todo[Field];
  /** If a change asks less of the work: the act, to complete "Only a person may …". */
  loosening?(old: Todo[Field], now: Todo[Field], id: string): string | undefined;
  /** The value for a Todo that supersedes another, so that replacing work is no way around the field. */
  inherit?(own: Todo[Field], old: Todo[Field]): Todo[Field];
}

const trimmed = (items: string[]) => unique(items.map((item) => item.trim()).filter(Boolean));
const asTyped = <Value>(value: Value) => value;
const both = (own: string[], old: string[]) => unique([...own, ...old]);
const PLAN_SET = { ...PLAN, merge: 'set' } as const;

function dependency(tx: Draft, g: GoalState, todo: Todo, typed: string): string {
  const { id, status } = currentTodo(tx, g, findTodo(tx, g, typed));
  if (status !== 'dropped' || todo.depends_on.includes(id)) return id;
  throw invalid(
    'dropped_dependency',
    `"${todo.id}" cannot wait for "${id}", which was dropped.`,
    `loopx todo reopen ${id}`,
  );
}

const EDITABLE: { [Field in Editable]: EditableRules<Field> } = {
  title: { ...PLAN, parse: (title) => required(title, 'The title') },
  priority: { ...PLAN, parse: asTyped },
  body: { ...PLAN, parse: (body) => body.replaceAll('\r\n', '\n').trimEnd() || undefined },
  labels: { ...PLAN_SET, parse: trimmed },
  depends_on: { ...PLAN_SET, parse: (ids, ...where) => unique(trimmed(ids).map((id) => dependency(...where, id))) },
  scopes: { ...PLAN_SET, parse: trimmed, inherit: both },
  capabilities: { ...PLAN_SET, parse: (names) => trimmed(names.map(typedId)) },
  write_scope: {
    ...PLAN,
    parse(typed, _tx, _g, { write_scope }) {
      // The last glob that matches decides, so of a repeated one the last is kept.
      const globs = trimmed(typed.map(parseGlob).reverse()).reverse();
      for (const glob of globs) if (!write_scope.includes(glob)) requireValidGlob(glob);
      return globs;
    },
    loosening: (old, now, id) => (scopeWithin(now, old) ? undefined : `widen the write scope of "${id}"`),
    inherit: (own, old) => (own.length ? own : old),
  },
  checks: {
    ...PLAN_SET,
    parse: (names, tx, g) => namedChecks(tx, g, trimmed(names)),
    loosening(old, now, id) {
      const lost = old.find((name) => !now.includes(name));
      return lost && `remove the check "${lost}" from "${id}"`;
    },
    inherit: both,
  },
  prove: {
    ...PLAN,
    parse: asTyped,
    loosening: (old, now, id) => (old && !now ? `let "${id}" be done without proof` : undefined),
    inherit: (own, old) => old || own,
  },
  branch: { ...PLAN, parse: (branch) => branch.trim() || undefined },
  pr: { ...PLAN, parse: asTyped },
  issue: { ...PLAN, parse: asTyped },
};

export const TODO_FIELDS: Record<keyof Todo, FieldRules> = {
  ...EDITABLE,
  id: PLAN,
  defer_until: PLAN,
  status: FACT,
  source: FACT,
  quoted: FACT,
  repair: FACT,
  resumed_on: FACT,
  claim: FACT,
  epoch: FACT,
  last_agent: FACT,
  strikes: FACT,
  turns: FACT,
  merges_base: FACT,
  repairs_tip: FACT,
  conflict: FACT,
  reverts: FACT,
  reverted: FACT,
  landed_as: FACT,
  code: FACT,
  evidence: { ...FACT, merge: 'set' },
  owed_effects: FACT,
  notes: { ...FACT, merge: 'set' },
  changed_files: FACT,
  added_tests: FACT,
  proving_tests: FACT,
  flaky_tests: FACT,
  untested: FACT,
  broken_lines: FACT,
  check_changes: FACT,
  review: FACT,
  summary: FACT,
  self_reported: FACT,
  unfinished: FACT,
  successor: FACT,
  finished_at: FACT,
  waiting_since: STAMP,
  order: STAMP,
  created_at: STAMP,
  updated_at: STAMP,
};

export const EDITABLE_FIELDS = Object.entries(EDITABLE) as [Editable, EditableRules<Editable>][];

/** Each way in which `now` asks less of the work than `old`, as an act that only a person may do. */
export const looseningsOf = (old: Todo, now: Todo) =>
  EDITABLE_FIELDS.flatMap(([field, { loosening }]) => loosening?.(old[field], now[field], now.id) ?? []);
