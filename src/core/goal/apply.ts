import type { Draft } from '../draft.ts';
import { invalid, LoopxError } from '../errors.ts';
import { editGate, openGate } from '../gate/open.ts';
import { derivedId, typedId } from '../ids.ts';
import { rejectViolation, violationIn } from '../invariants.ts';
import { byAge, type GoalState, lastOrder, type Plan } from '../model.ts';
import { createTodo, editTodo } from '../todo/edit.ts';
import { editGoal } from './edit.ts';

export interface Applied {
  added: number;
  changed: number;
  /** Finished Todos and closed Gates that the plan names, and that stay as they are. */
  kept: number;
}

/** Runs one entry of a plan, and tags an error with the entry's place so that it can be shown with its line. */
function at<T>(path: (string | number)[], step: () => T): T {
  try {
    return step();
  } catch (error) {
    if (error instanceof LoopxError) error.facts.path ??= path.map(String);
    throw error;
  }
}

/**
 * Gives each entry its id. One without an id gets the same id on every run, derived from its text and from how many
 * entries with that text come before it.
 */
function identified<T extends { id?: string }>(
  list: 'todos' | 'gates',
  entries: T[],
  textOf: (entry: T) => string | undefined,
) {
  const seen = new Set<string>();
  const repeats = new Map<string, number>();
  return entries.map((entry, index) => {
    const text = textOf(entry)?.trim() ?? '';
    if (entry.id === undefined) repeats.set(text, (repeats.get(text) ?? 0) + 1);
    const id = entry.id === undefined ? derivedId(list.charAt(0), `${repeats.get(text)} ${text}`) : typedId(entry.id);
    at([list, index, 'id'], () => {
      if (seen.has(id)) throw invalid('duplicate_id', `The plan lists the id "${id}" twice.`);
    });
    seen.add(id);
    return { ...entry, id };
  });
}

/** The live Todos that a plan with a list of Todos does not name. Applying it leaves them as they are. */
export function todosNotIn(g: GoalState, plan: Plan): { id: string; title: string }[] {
  if (!plan.todos) return [];
  const named = new Set(identified('todos', plan.todos, (todo) => todo.title).map(({ id }) => id));
  return [...g.todos.values()].sort(byAge).flatMap(({ id, title }) => (named.has(id) ? [] : { id, title }));
}

/** A plan that is given again, less the parts that a person's later requests have changed. Those outrank it. */
export function withoutSteeredParts({ goal }: GoalState, plan: Plan): Plan {
  const requests = goal.requests ?? [];
  if (requests.length === 0) return plan;
  const steered = new Set(requests.flatMap(({ todos = [] }) => todos));
  const hasNewAcceptance = requests.some((request) => request.acceptance_added ?? request.acceptance_removed);
  const todos = plan.todos && identified('todos', plan.todos, (todo) => todo.title);
  return {
    ...plan,
    goal: { ...plan.goal, assumptions: undefined, ...(hasNewAcceptance && { acceptance: undefined }) },
    todos: todos?.map((todo) => (steered.has(todo.id) ? { id: todo.id } : todo)),
  };
}

/** Brings a Goal in line with a plan. It never deletes or reopens work, and leaves out what the plan leaves out. */
export function applyPlan(tx: Draft, g: GoalState, plan: Plan): Applied {
  const todos = identified('todos', plan.todos ?? [], (todo) => todo.title);
  const gates = identified('gates', plan.gates ?? [], (gate) => gate.question);
  const applied = { added: 0, changed: 0, kept: 0 };
  const firstEvent = tx.events.length;

  // Every Todo exists before any is linked, so that the order of the list does not matter.
  let order = lastOrder(g.todos);
  const fresh = new Set<string>();
  for (const [index, entry] of todos.entries()) {
    if (!g.todos.has(entry.id) && !tx.finished(g, entry.id))
      fresh.add(at(['todos', index], () => createTodo(tx, g, entry, ++order)).id);
  }
  const isNew = g.goal.updated_at === undefined && g.goal.created_at === tx.now;
  if (at(['goal'], () => editGoal(tx, g, plan.goal ?? {})) && !isNew) applied.changed++;
  for (const [index, entry] of todos.entries()) {
    const todo = g.todos.get(entry.id);
    // A plan may hold live work only, so one that leaves out a finished dependency does not remove it.
    if (todo && entry.depends_on) {
      const named = new Set(entry.depends_on.map(typedId));
      entry.depends_on = [...todo.depends_on.filter((id) => named.has(id) || !g.todos.has(id)), ...named];
    }
    if (!todo) applied.kept++;
    else if (at(['todos', index], () => editTodo(tx, g, todo, entry)) && !fresh.has(todo.id)) applied.changed++;
  }
  applied.added = fresh.size;
  for (const [index, entry] of gates.entries()) {
    const gate = g.gates.get(entry.id);
    if (!gate) {
      at(['gates', index], () => openGate(tx, g, entry));
      applied.added++;
    } else if (gate.status !== 'open') applied.kept++;
    else if (at(['gates', index], () => editGate(tx, g, gate, entry))) applied.changed++;
  }

  const violation = violationIn(g, () => true);
  const index = todos.findIndex(({ id }) => id === violation?.id);
  if (violation) at(index < 0 ? [] : ['todos', index], () => rejectViolation(violation));
  const { added, changed } = applied;
  // The summary goes before the events of the single entries, so that it becomes the subject of the commit.
  if (added + changed > 0) tx.events.splice(firstEvent, 0, { kind: 'plan_applied', goal: g.goal.id, added, changed });
  return applied;
}
