import { findCycle } from '../core/invariants.ts';
import { type GoalState, type Todo, unique } from '../core/model.ts';
import { listed } from '../core/text.ts';
import type { Finding, Item } from './tracker.ts';

/** An item and the Todo that stands for it. `isNew` unless an earlier import made that Todo. */
export interface Placed {
  item: Item;
  todo: Todo;
  isNew: boolean;
}

/** Turns old ids into links between Todos. A link that cannot stand is reported, and stays readable in the body. */
export class Linker {
  private readonly bySource: Map<string, Placed>;
  private readonly byId: Map<string, Placed>;
  /** The links made so far as `FROM TO`, numbered in order. */
  private readonly made = new Map<string, number>();

  constructor(
    private readonly placed: Placed[],
    private readonly findings: Finding[],
  ) {
    this.bySource = new Map(placed.toReversed().map((each) => [each.item.source.toLowerCase(), each]));
    this.byId = new Map(placed.map((each) => [each.todo.id, each]));
  }

  find = (source: string | undefined) => (source === undefined ? undefined : this.bySource.get(source.toLowerCase()));

  /** What stands for an item now: itself, or its last successor. */
  current(source: string): Placed | undefined {
    const line = new Set([this.find(source)]);
    for (const each of line) if (this.find(each?.item.successor)) line.add(this.find(each?.item.successor));
    return [...line].at(-1);
  }

  /** Stated dependencies first, then what the hierarchy implies, so that a cycle costs an implied link before a stated one. */
  link(g: GoalState): number {
    const fresh = this.placed.filter(({ isNew }) => isNew);
    for (const from of fresh) {
      for (const source of from.item.depends_on) {
        const to = this.current(source);
        if (!to) this.lose(from, 'dangling_link', source, `depends on ${source}, which is not in the tracker`);
        else if (to.item.status === 'dropped')
          this.lose(from, 'dangling_link', source, `depends on ${source}, which was dropped`);
        else this.add(from, to);
      }
    }
    for (const child of fresh) {
      const { parent: source } = child.item;
      const parent = this.find(source);
      if (source && !parent)
        this.lose(child, 'dangling_link', source, `has the parent ${source}, which is not in the tracker`);
      if (parent?.isNew && child.item.status !== 'dropped') this.add(parent, child);
    }
    for (const child of fresh) if (g.todos.has(child.todo.id)) this.inherit(g, child);
    for (let cycle = findCycle(g); cycle; cycle = findCycle(g)) this.cut(cycle);
    return this.made.size;
  }

  /** What holds up a parent holds up its children. */
  private inherit(g: GoalState, child: Placed) {
    const ancestors = new Set([this.find(child.item.parent)]);
    for (const each of ancestors) if (each) ancestors.add(this.find(each.item.parent));
    for (const source of unique([...ancestors].flatMap((each) => each?.item.depends_on ?? []))) {
      const to = this.current(source);
      if (to && g.todos.has(to.todo.id) && !this.find(to.item.parent)?.item.depends_on.includes(source))
        this.add(child, to);
    }
  }

  private add({ todo: from }: Placed, { todo: to }: Placed) {
    if (this.made.has(`${from.id} ${to.id}`)) return;
    this.made.set(`${from.id} ${to.id}`, this.made.size);
    from.depends_on.push(to.id);
  }

  /** The state had no cycle before, so one of these links is ours. The last one made gives way. */
  private cut(cycle: string[]) {
    const links = cycle.slice(1).map((to, index) => `${cycle[index]} ${to}`);
    const last = links.reduce((a, b) => ((this.made.get(b) ?? -1) > (this.made.get(a) ?? -1) ? b : a));
    const [from, to] = last.split(' ').map((id) => this.byId.get(id)) as [Placed, Placed];
    from.todo.depends_on = from.todo.depends_on.filter((id) => id !== to.todo.id);
    this.made.delete(last);
    this.lose(
      from,
      'cycle',
      to.item.source,
      `no longer waits for ${to.item.source}, which closed a cycle of ${listed(cycle.slice(1), 10)}`,
    );
  }

  private lose({ item }: Placed, kind: Finding['kind'], source: string, message: string) {
    this.findings.push({ kind, where: item.where, message: `${item.source} ${message}` });
    item.rest['links left out'] = [item.rest['links left out'] ?? [], source].flat();
  }
}
