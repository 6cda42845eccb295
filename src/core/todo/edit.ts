import { namedChecks } from '../checks.ts';
import type { Draft } from '../draft.ts';
import { effectsOf, setEffects } from '../effects.ts';
import { invalid, refused } from '../errors.ts';
import { blockingGates } from '../gate/blocking.ts';
import { chosenId, typedId } from '../ids.ts';
import { type GoalState, given, lastOrder, type Todo, type TodoPlan, unique } from '../model.ts';
import { requirePerson } from '../people.ts';
import { parseGlob, scopeWithin } from '../scope.ts';
import { required } from '../text.ts';
import { notePlanChange } from '../turn/open.ts';
import { deferTodo } from './defer.ts';
import { currentTodo, findTodo, idTaken } from './find.ts';

const trimmed = (items?: string[]) => items && unique(items.map((item) => item.trim()).filter(Boolean));

/** Adds a bare Todo. Callers that add many pass `order`, to spare a scan for each. */
export function createTodo(
  tx: Draft,
  g: GoalState,
  input: { id?: string; title?: string },
  order = lastOrder(g.todos) + 1,
): Todo {
  const id = input.id === undefined ? tx.newId('t', (each) => idTaken(tx, g, each)) : chosenId(input.id);
  if (input.id !== undefined && idTaken(tx, g, id)) {
    throw refused(
      'id_taken',
      `Goal ${g.goal.id} has a Todo or Gate ${id} already. Choose another id, or leave it out.`,
      'loopx todo list --all',
    );
  }
  const todo: Todo = {
    id,
    title: required(input.title, `The title of Todo ${id}`),
    status: 'open',
    priority: 2,
    labels: [],
    depends_on: [],
    scopes: [],
    capabilities: [],
    write_scope: [],
    checks: [],
    evidence: [],
    notes: [],
    order,
    created_at: tx.now,
  };
  g.todos.set(id, todo);
  notePlanChange(tx, g);
  return todo;
}

export function addTodo(tx: Draft, g: GoalState, input: TodoPlan): Todo {
  const todo = createTodo(tx, g, input);
  editTodo(tx, g, todo, input);
  tx.say(g, `Add ${todo.id}: ${todo.title}`);
  return todo;
}

/** Sets the plan fields that are given. Empty text and empty lists clear a field. Returns whether anything changed. */
export function editTodo(tx: Draft, g: GoalState, todo: Todo, input: TodoPlan): boolean {
  const print = () => JSON.stringify([todo, input.effects && effectsOf(g, todo)]);
  const before = print();
  const old = { ...todo };
  const checks = trimmed(input.checks);
  Object.assign(
    todo,
    given({
      title: input.title === undefined ? undefined : required(input.title, 'The title'),
      priority: input.priority,
      labels: trimmed(input.labels),
      depends_on: input.depends_on && unique(trimmed(input.depends_on)?.map((id) => dependency(tx, g, todo, id)) ?? []),
      scopes: trimmed(input.scopes),
      capabilities: trimmed(input.capabilities?.map(typedId)),
      write_scope: trimmed(input.write_scope?.map(parseGlob)),
      checks: checks && namedChecks(tx, g, checks),
      pr: input.pr,
      issue: input.issue,
    }),
  );
  if (input.body !== undefined) todo.body = input.body.replaceAll('\r\n', '\n').trimEnd() || undefined;
  if (input.branch !== undefined) todo.branch = input.branch.trim() || undefined;
  if (input.effects) setEffects(tx, g, todo, trimmed(input.effects) ?? []);
  if (input.defer_until !== undefined) deferTodo(tx, g, todo, input.defer_until, { once: true });
  guardLoosening(tx, g, old, todo);
  if (print() === before) return false;
  notePlanChange(tx, g);
  return true;
}

function dependency(tx: Draft, g: GoalState, todo: Todo, typed: string): string {
  const { id, status } = currentTodo(tx, g, findTodo(tx, g, typed));
  if (status !== 'dropped' || todo.depends_on.includes(id)) return id;
  throw invalid(
    'dropped_dependency',
    `${todo.id} cannot wait for ${id}, which was dropped.`,
    `loopx todo reopen ${id}`,
  );
}

function guardLoosening(tx: Draft, g: GoalState, old: Todo, todo: Todo) {
  const lost = old.checks.find((name) => !todo.checks.includes(name));
  if (lost) requirePerson(tx, `remove the check ${lost} from ${todo.id}`);
  if (!scopeWithin(todo.write_scope, old.write_scope)) requirePerson(tx, `widen the write scope of ${todo.id}`);
  if (old.scopes.every((scope) => todo.scopes.includes(scope))) return;
  const blocking = blockingGates(g);
  const escaped = blocking.of(old).find((gate) => !blocking.of(todo).includes(gate));
  if (escaped) requirePerson(tx, `take ${todo.id} out of the scope of Gate ${escaped.id}`);
}
