import type { Draft } from '../core/draft.ts';
import { requireUnclosed } from '../core/goal/select.ts';
import type { GoalState } from '../core/model.ts';
import { deferTodo } from '../core/todo/defer.ts';
import { retire } from '../core/todo/retire.ts';
import { openHeldGate, openItemGate, separateGateItems } from './gates.ts';
import { Linker } from './links.ts';
import { type Match, matchOrCreateTodos } from './match.ts';
import { textFields } from './todo-text.ts';
import { type ImportFinding, type Item, isFinished } from './tracker.ts';

/** `read` is always the sum of `existing` and of what was added. */
export interface ImportCounts {
  read: number;
  /** Items that an earlier import brought in. They stay as they are. */
  existing: number;
  added: Record<'open' | 'held' | 'deferred' | 'done' | 'superseded' | 'dropped' | 'gates', number>;
  links: number;
  notes: number;
}

/** Adds the items that the Goal does not have yet. `tool` is the other tool's name. */
export function importItems(tx: Draft, g: GoalState, tool: string, items: Item[]) {
  const findings: ImportFinding[] = [];
  const added = { open: 0, held: 0, deferred: 0, done: 0, superseded: 0, dropped: 0, gates: 0 };
  // The steps below change the items, and a write that loses a race runs them again, so they work on a copy.
  const { gateItems, todoItems } = separateGateItems(g, structuredClone(items));
  const matches = matchOrCreateTodos(tx, g, todoItems, findings);
  const created = matches.filter(({ isNew }) => isNew);
  const linker = new Linker(matches, findings);

  // Oldest first, so that the Goal's list of recently finished Todos ends with the newest.
  const finishedAt = ({ item }: Match) => item.finished_at ?? item.created_at ?? tx.now;
  const finished = created.filter(({ item }) => isFinished(item));
  for (const match of finished.sort((a, b) => finishedAt(a).localeCompare(finishedAt(b))))
    added[finishTodo(tx, g, match, linker)]++;

  const links = linker.addLinks(g);
  // The body is written after the links, because it names those that were left out.
  for (const { item, todo } of created) {
    Object.assign(todo, textFields(item, tool, tx.now, findings));
    if (isFinished(item)) continue;
    if (item.defer_until) deferTodo(tx, g, todo, item.defer_until);
    added[item.status === 'held' ? 'held' : item.defer_until ? 'deferred' : 'open']++;
  }

  for (const item of gateItems) if (openItemGate(tx, g, item, linker, findings)) added.gates++;
  const held = created.filter(({ item }) => item.status === 'held').map(({ todo }) => todo);
  const heldGate = openHeldGate(tx, g, tool, held);

  const count = created.length + added.gates;
  if (count > 0) requireUnclosed(g);
  // The first event is the subject of the commit.
  if (count > 0) tx.events.unshift({ kind: 'items_imported', goal: g.goal.id, count, tool });
  const notes = created.reduce((sum, { todo }) => sum + todo.notes.length, 0);
  const counts: ImportCounts = { read: items.length, existing: items.length - count, added, links, notes };
  return { counts, heldGate, findings };
}

/** Moves the Todo of a finished item into history, and returns the status that it got. */
function finishTodo(tx: Draft, g: GoalState, { item, todo }: Match, linker: Linker) {
  const successor = item.successor && linker.latest(item.successor)?.todo.id;
  if (successor && successor !== todo.id) todo.successor = successor;
  else if (item.successor) item.otherFields.superseded_by = item.successor;
  const status = todo.successor ? 'superseded' : item.status === 'done' ? 'done' : 'dropped';
  todo.self_reported = status === 'done' || undefined;
  retire(tx, g, todo, status);
  todo.finished_at = item.finished_at ?? tx.now;
  return status;
}
