import { checksOf } from '../checks.ts';
import { effectsOf, setEffects } from '../condition/effects.ts';
import type { Draft } from '../draft.ts';
import { invalid } from '../errors.ts';
import { blockingGates } from '../gate/blocking.ts';
import { type GoalState, lastOrder, type Todo, type TodoPlan } from '../model.ts';
import { byAgent, requirePerson } from '../people.ts';
import { noteConsequence, plansForMaintainer, requireMayChange } from '../steering/requests.ts';
import { quotedIds, required } from '../text.ts';
import { notePlanChange, outdateTurns } from '../turn/open.ts';
import { deferTodo } from './defer.ts';
import { EDITABLE_FIELDS, looseningsOf } from './fields.ts';
import { newRecordId } from './find.ts';
import { noteRewording } from './note.ts';
import { reopenTodo } from './retire.ts';

/** Adds a bare Todo. Callers that add many pass `order`, to spare a scan for each. */
export function createTodo(
  tx: Draft,
  g: GoalState,
  input: { id?: string; title?: string },
  order = lastOrder(g.todos) + 1,
): Todo {
  const id = newRecordId(tx, g, 'todo', input.id);
  const todo: Todo = {
    id,
    title: required(input.title, `The title of Todo "${id}"`),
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
  noteConsequence(tx, g, 'todos', [id]);
  return todo;
}

export function addTodo(tx: Draft, g: GoalState, input: TodoPlan): Todo {
  const todo = createTodo(tx, g, input);
  editTodo(tx, g, todo, input, { isNew: true });
  tx.emit(g, 'todo_added', { todo: todo.id, text: todo.title });
  return todo;
}

/** Sets the plan fields that are given. Empty text and empty lists clear a field. Returns whether anything changed. */
export function editTodo(tx: Draft, g: GoalState, todo: Todo, input: TodoPlan, { isNew = false } = {}): boolean {
  const asText = () => JSON.stringify([todo, input.effects && effectsOf(g, todo)]);
  const before = asText();
  const old = { ...todo };
  for (const [field, { parse }] of EDITABLE_FIELDS) {
    const typed = input[field];
    if (typed !== undefined) Object.assign(todo, { [field]: parse(typed, tx, g, old) });
  }
  if (input.effects)
    setEffects(
      tx,
      g,
      todo,
      input.effects.filter((condition) => condition.trim()),
    );
  if (input.defer_until !== undefined) deferTodo(tx, g, todo, input.defer_until, { once: true });
  guardLoosening(tx, g, old, todo);
  if (asText() === before) return false;
  requireMayChange(tx, g, todo);
  if (todo.prove && (input.prove || input.checks) && checksOf(g, todo).length === 0)
    throw invalid(
      'no_checks',
      `Todo "${todo.id}" is to be proved, and has no check that could fail. Give it one.`,
      `loopx todo ${isNew ? 'add "TITLE" --id' : 'edit'} ${todo.id} --prove --check NAME`,
    );
  if (!tx.isProposal) followEdit(tx, g, old, todo);
  notePlanChange(tx, g);
  noteConsequence(tx, g, 'todos', [todo.id]);
  return true;
}

/** What an edit means for work that is under way or finished. */
export function followEdit(tx: Draft, g: GoalState, old: Todo, todo: Todo) {
  if (isReworded(old, todo)) tellOfNewWords(tx, g, old, todo);
  const demand = todo.status === 'in_review' && newDemand(old, todo);
  if (!demand) return;
  reopenTodo(tx, g, todo, demand);
  const was = g.goal.into ? 'ready to land' : 'in review';
  tx.warnings.push(`Todo "${todo.id}" was ${was}. It goes back to work, since ${demand}.`);
}

const isReworded = (old: Todo, now: Todo) => now.title !== old.title || now.body !== old.body;

/** Work that was done for the old words goes on with the new ones. A person's new words are a fresh start for it. */
function tellOfNewWords(tx: Draft, g: GoalState, old: Todo, todo: Todo) {
  outdateTurns(tx, g, todo);
  const isInOtherHands = todo.claim ? todo.claim.agent_id !== tx.actor.id : !!todo.code;
  if (todo.status === 'in_review') noteRewording(tx, g, old, todo);
  if (todo.status === 'open' && isInOtherHands) {
    noteRewording(tx, g, old, todo);
    if (todo.code) todo.unfinished = 'said';
  }
  if ((tx.actor.kind === 'person' && !byAgent(tx.actor)) || plansForMaintainer(tx, g))
    Object.assign(todo, { strikes: undefined, turns: undefined });
}

/** Why finished work may not be enough after an edit. */
function newDemand(old: Todo, now: Todo): string | undefined {
  const checks = now.checks.filter((name) => !old.checks.includes(name));
  if (isReworded(old, now)) return 'it was reworded';
  if (now.prove && !old.prove) return 'it must now be proved';
  return checks.length ? `it must now pass ${quotedIds(checks)}` : undefined;
}

function guardLoosening(tx: Draft, g: GoalState, old: Todo, todo: Todo) {
  for (const act of looseningsOf(old, todo)) requirePerson(tx, act);
  if (old.scopes.every((scope) => todo.scopes.includes(scope))) return;
  const blocking = blockingGates(g);
  const escaped = blocking.of(old).find((gate) => !blocking.of(todo).includes(gate));
  if (escaped) requirePerson(tx, `take "${todo.id}" out of the scope of Gate "${escaped.id}"`);
}
