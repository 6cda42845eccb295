/** The Gates that an import opens. */
import type { Draft } from '../core/draft.ts';
import { openGate } from '../core/gate/open.ts';
import { derivedId } from '../core/ids.ts';
import { type GoalState, type Todo, unique } from '../core/model.ts';
import { listed, plural } from '../core/text.ts';
import { idTaken } from '../core/todo/find.ts';
import { paragraphs } from './fields.ts';
import type { Linker } from './links.ts';
import { idFrom, storableText, unmappedFields } from './todo-text.ts';
import type { ImportFinding, Item } from './tracker.ts';

/** Separates the items that are Gates from those that are Todos. A dependency on a Gate becomes an entry in its `blocks`. */
export function separateGateItems(g: GoalState, items: Item[]) {
  // An item for a person is a Gate if it is still open, or if an earlier import made it one.
  const isGate = ({ gate, sourceStatus, source }: Item) =>
    gate !== undefined && (sourceStatus === 'open' || g.gates.has(idFrom(source)));
  const gateItems = items.filter(isGate);
  for (const { source, gate } of gateItems) {
    for (const item of items.filter(({ depends_on }) => depends_on.includes(source))) {
      item.depends_on = item.depends_on.filter((each) => each !== source);
      gate?.blocks.push(item.source);
    }
  }
  return { gateItems, todoItems: items.filter((item) => !isGate(item)) };
}

/** Opens the Gate for an item, and returns true. Returns false if an earlier import brought the item in. */
export function openItemGate(tx: Draft, g: GoalState, item: Item, linker: Linker, findings: ImportFinding[]): boolean {
  const id = idFrom(item.source);
  if (idTaken(tx, g, id)) return false;
  const targets = (item.gate?.blocks ?? []).flatMap((source) => linker.latest(source)?.todo.id ?? []);
  const blocks = targets.filter((each) => g.todos.has(each));
  const blocks_goal = item.gate?.blocksGoal || undefined;
  const question = storableText(paragraphs(item.title, ...item.notes.map(({ text }) => text)));
  openGate(tx, g, {
    id,
    question,
    blocks,
    blocks_goal,
    kind: blocks.length || blocks_goal ? 'user_gate' : 'user_action',
  });
  const message = `"${item.source}" became a Gate, which has no place for: ${unmappedFields(item).join('; ')}`;
  findings.push({ kind: 'shortened', where: item.where, message });
  return true;
}

/** Labels the Todos `held` and blocks them all with one Gate, so that a person decides whether agents may start on them. */
export function openHeldGate(tx: Draft, g: GoalState, tool: string, held: Todo[]): string | undefined {
  if (held.length === 0) return undefined;
  const blocks = held.map(({ id }) => id);
  for (const todo of held) todo.labels = unique([...todo.labels, 'held']);
  const examples = listed(
    blocks.map((id) => `"${id}"`),
    3,
  );
  const question = `${plural(held.length, 'item')} (${examples}) ${held.length === 1 ? 'was' : 'were'} not ready to start in ${tool}. May agents start on the Todos labelled "held"?`;
  return openGate(tx, g, { id: derivedId('held', blocks.join()), question, blocks }).id;
}
