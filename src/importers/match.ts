import type { Draft } from '../core/draft.ts';
import { byAge, type GoalState, lastOrder, type Todo } from '../core/model.ts';
import { createTodo } from '../core/todo/edit.ts';
import { groupBy } from './group-by.ts';
import { idFrom, storedSource, storedTitle } from './todo-text.ts';
import { type ImportFinding, type Item, isFinished } from './tracker.ts';

/** An item and the Todo that stands for it. `isNew` unless an earlier import made that Todo. */
export interface Match {
  item: Item;
  todo: Todo;
  isNew: boolean;
}

const allTodos = (tx: Draft, g: GoalState) => tx.allTodos(g).sort(byAge);

/** The items that no earlier import has brought into the Goal. */
export function itemsNotIn(tx: Draft, g: GoalState, items: Item[]): Item[] {
  const earlier = findEarlierTodos(g, allTodos(tx, g), items);
  return items.filter((item) => !earlier.has(item));
}

/** Gives each item its Todo: the one that an earlier import made from it, or a new one with only a title so far. */
export function matchOrCreateTodos(tx: Draft, g: GoalState, items: Item[], findings: ImportFinding[]): Match[] {
  const todos = allTodos(tx, g);
  const earlier = findEarlierTodos(g, todos, items);
  const freeId = idAllocator([...todos.map(({ id }) => id), ...g.gates.keys()]);
  const firstWithSource = new Map(items.toReversed().map((item) => [item.source.toLowerCase(), item]));
  let order = lastOrder(g.todos);

  return items.map((item) => {
    const report = (kind: ImportFinding['kind'], message: string) =>
      findings.push({ kind, where: item.where, message: `"${item.source}" ${message}` });
    const known = earlier.get(item);
    if (known) {
      if (known.title !== storedTitle(item))
        report('changed', `has another title than Todo "${known.id}", which stays as it is`);
      else if (isFinished(item) && g.todos.has(known.id))
        report('changed', `is finished there, and Todo "${known.id}" stays open`);
      return { item, todo: known, isNew: false };
    }
    const id = freeId(idFrom(item.idWords ?? item.source));
    const first = firstWithSource.get(item.source.toLowerCase());
    if (first && first !== item)
      report('duplicate_id', `is also the id at ${first.where}, which keeps its links; this one became Todo "${id}"`);
    const todo = createTodo(tx, g, { id, title: storedTitle(item) }, ++order);
    todo.source = storedSource(item);
    todo.priority = item.priority ?? todo.priority;
    todo.created_at = item.created_at ?? tx.now;
    return { item, todo, isNew: true };
  });
}

/** The Todo that an earlier import made from each item, if any. No Todo is matched twice. */
function findEarlierTodos(g: GoalState, todos: Todo[], items: Item[]): Map<Item, Todo> {
  const matches = new Map<Item, Todo>();
  const unmatched = new Set(todos.filter(({ source }) => source !== undefined));
  const matchBy = (candidates: Item[], keyOf: (source?: string, title?: string) => unknown, among = [...unmatched]) => {
    const byKey = groupBy(among.toReversed(), ({ source, title }) => keyOf(source, title));
    for (const item of candidates) {
      const todo = matches.has(item) ? undefined : byKey.get(keyOf(storedSource(item), storedTitle(item)))?.pop();
      if (!todo) continue;
      matches.set(item, todo);
      unmatched.delete(todo);
    }
  };
  // Where the other tool uses an id twice, the title tells the two apart.
  matchBy(items, (source, title) => `${source}\n${title}`);
  // A task that is put into a numbered plan, or taken out, gives those after it other ids.
  const byTitle = (_source?: string, title?: string) => title;
  const heldIds = new Set([...unmatched].map(({ source }) => source));
  const takenIds = new Set(items.filter((item) => !matches.has(item)).map(storedSource));
  matchBy(
    items.filter((item) => !item.hasNoId && heldIds.has(storedSource(item))),
    byTitle,
  );
  matchBy(
    items.filter(({ hasNoId }) => !hasNoId),
    byTitle,
    [...unmatched].filter(({ source }) => takenIds.has(source ?? '')),
  );
  // An id alone stands for a reworded item, unless the Todos with these ids are those of another tracker.
  const leftIds = new Set([...unmatched].map(({ source }) => source));
  const clashes = (item: Item) => leftIds.has(storedSource(item));
  const isOtherTracker = matches.size
    ? [...matches].some(([item, { source }]) => source === storedSource(item) && clashes(item))
    : items.filter(clashes).length > 1;
  if (!isOtherTracker) matchBy(items, (source) => source);
  // A checkbox that moved to another heading is known by its title alone. An unfinished one is not matched with a
  // finished Todo, since it may be new work with a common title, such as "Write tests".
  const movable = items.filter(({ hasNoId }) => hasNoId);
  matchBy(movable.filter(isFinished), byTitle);
  matchBy(
    movable,
    byTitle,
    [...unmatched].filter(({ id }) => g.todos.has(id)),
  );
  return matches;
}

/** Returns a function that hands out each id once: `a`, then `a-dup2`, then `a-dup3`. */
function idAllocator(takenIds: string[]): (wanted: string) => string {
  const taken = new Set(takenIds);
  const lastNumber = new Map<string, number>();
  return (wanted) => {
    let id = wanted;
    let number = lastNumber.get(wanted) ?? 1;
    while (taken.has(id)) id = `${wanted}-dup${++number}`;
    lastNumber.set(wanted, number);
    taken.add(id);
    return id;
  };
}
