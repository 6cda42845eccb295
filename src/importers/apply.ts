import type { Draft } from '../core/draft.ts';
import { openGate } from '../core/gate/open.ts';
import { derivedId } from '../core/ids.ts';
import { byAge, type GoalState, lastOrder, type Todo } from '../core/model.ts';
import { redacted } from '../core/secrets.ts';
import { clip, listed, plural } from '../core/text.ts';
import { deferTodo } from '../core/todo/defer.ts';
import { createTodo } from '../core/todo/edit.ts';
import { idTaken } from '../core/todo/find.ts';
import { retire } from '../core/todo/retire.ts';
import { Linker, type Placed } from './links.ts';
import { idFor, leftOver, sourceOf, titleOf, wordsOf } from './record.ts';
import { type Finding, type Item, paragraphs } from './tracker.ts';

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
export function importItems(tx: Draft, g: GoalState, tool: string, given: Item[]) {
  const items = structuredClone(given);
  const findings: Finding[] = [];
  const added = { open: 0, held: 0, deferred: 0, done: 0, superseded: 0, dropped: 0, gates: 0 };
  // A person's item is a Gate while it is open there, and stays one here after it is ticked off there.
  const questions = items.filter(
    ({ asks, was, source }) => asks && (was === 'open' || g.gates.has(idFor(source, () => false))),
  );
  // Work that waits for a person's item is blocked by that item's Gate.
  for (const { source, asks } of questions) {
    for (const item of items.filter(({ depends_on }) => depends_on.includes(source))) {
      item.depends_on = item.depends_on.filter((each) => each !== source);
      asks?.blocks.push(item.source);
    }
  }
  const placed = place(
    tx,
    g,
    items.filter((item) => !questions.includes(item)),
    findings,
  );
  const fresh = placed.filter(({ isNew }) => isNew);
  const linker = new Linker(placed, findings);

  const finished = fresh.filter(({ item }) => item.status === 'done' || item.status === 'dropped');
  const endOf = ({ item }: Placed) => item.finished_at ?? item.created_at ?? tx.now;
  for (const each of finished.sort((a, b) => endOf(a).localeCompare(endOf(b)))) {
    const { item, todo } = each;
    const successor = item.successor && linker.current(item.successor)?.todo.id;
    if (successor && successor !== todo.id) todo.successor = successor;
    else if (item.successor) item.rest.superseded_by = item.successor;
    const status = todo.successor ? 'superseded' : item.status === 'done' ? 'done' : 'dropped';
    todo.self_reported = status === 'done' || undefined;
    retire(tx, g, todo, status);
    todo.finished_at = item.finished_at ?? tx.now;
    added[status]++;
  }
  const links = linker.link(g);
  for (const { item, todo } of fresh) {
    Object.assign(todo, wordsOf(item, tool, tx.now, findings));
    if (!g.todos.has(todo.id)) continue;
    if (item.until) deferTodo(tx, g, todo, item.until);
    added[item.status === 'held' ? 'held' : item.until ? 'deferred' : 'open']++;
  }

  added.gates = questions.filter((item) => ask(tx, g, item, linker, findings)).length;
  const gate = holdBack(tx, g, tool, fresh);

  const count = fresh.length + added.gates;
  if (count) tx.events.unshift({ kind: 'items_imported', goal: g.goal.id, count, tool });
  const notes = fresh.reduce((sum, { todo }) => sum + todo.notes.length, 0);
  const counts: ImportCounts = { read: items.length, existing: items.length - count, added, links, notes };
  return { counts, gate, findings };
}

/** Gives each item its Todo: the one that an earlier import made from it, or a new one. */
function place(tx: Draft, g: GoalState, items: Item[], findings: Finding[]): Placed[] {
  const all = [...g.todos.values(), ...tx.allFinished(g)].sort(byAge);
  const taken = new Set([...all.map(({ id }) => id), ...g.gates.keys()]);
  const earlier = new Map<string | undefined, Todo[]>();
  for (const todo of all) earlier.get(todo.source)?.push(todo) ?? earlier.set(todo.source, [todo]);
  const claim = (item: Item, fits: (todo: Todo) => boolean) => {
    const twins = earlier.get(sourceOf(item)) ?? [];
    return twins.some(fits) ? twins.splice(twins.findIndex(fits), 1)[0] : undefined;
  };
  // Where an old id is used twice, the title tells the two apart.
  const sameTitle = items.map((item) => claim(item, ({ title }) => title === titleOf(item)));
  const seen = new Map<string, Item>();
  let order = lastOrder(g.todos);

  return items.map((item, index) => {
    const report = (kind: Finding['kind'], message: string) =>
      findings.push({ kind, where: item.where, message: `${item.source} ${message}` });
    const known = sameTitle[index] ?? claim(item, () => true);
    const first = seen.get(item.source.toLowerCase());
    if (!first) seen.set(item.source.toLowerCase(), item);
    if (known) {
      const ended = item.status === 'done' || item.status === 'dropped';
      if (known.title !== titleOf(item))
        report('changed', `has another title than Todo ${known.id}, which stays as it is`);
      else if (ended && g.todos.has(known.id)) report('changed', `is finished there, and Todo ${known.id} stays open`);
      return { item, todo: known, isNew: false };
    }
    const id = idFor(item.source, (each) => taken.has(each));
    taken.add(id);
    if (first) report('duplicate_id', `is also the id at ${first.where}, which keeps its links; this one became ${id}`);
    const todo = createTodo(tx, g, { id, title: titleOf(item) }, ++order);
    Object.assign(todo, {
      source: sourceOf(item),
      priority: item.priority ?? todo.priority,
      created_at: item.created_at ?? tx.now,
    });
    return { item, todo, isNew: true };
  });
}

/** Opens the Gate for a person's item, unless an earlier import did, or brought it in finished. */
function ask(tx: Draft, g: GoalState, item: Item, linker: Linker, findings: Finding[]): boolean {
  const id = idFor(item.source, () => false);
  if (idTaken(tx, g, id)) return false;
  const targets = (item.asks?.blocks ?? []).flatMap((source) => linker.current(source)?.todo.id ?? []);
  const blocks = targets.filter((each) => g.todos.has(each));
  const blocks_goal = item.asks?.everything || undefined;
  const question = clip(redacted(paragraphs(item.title, ...item.notes.map(({ text }) => text))), 64_000);
  openGate(tx, g, {
    id,
    question,
    blocks,
    blocks_goal,
    kind: blocks.length || blocks_goal ? 'user_gate' : 'user_action',
  });
  const message = `${item.source} became a Gate, which has no place for: ${leftOver(item).join('; ')}`;
  findings.push({ kind: 'shortened', where: item.where, message });
  return true;
}

/** What the other tool kept from agents must not start by being imported, nor wait unseen: one Gate asks about it all. */
function holdBack(tx: Draft, g: GoalState, tool: string, fresh: Placed[]): string | undefined {
  const held = fresh.filter(({ item }) => item.status === 'held');
  if (held.length === 0) return undefined;
  const blocks = held.map(({ todo }) => todo.id);
  for (const { todo } of held) todo.labels = [...new Set([...todo.labels, 'held'])];
  const question = `${tool} kept ${plural(held.length, 'item')} from agents (${listed(blocks, 3)}). May agents start on the Todos labelled "held"?`;
  return openGate(tx, g, { id: derivedId('held', blocks.join()), question, blocks }).id;
}
