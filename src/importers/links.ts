import { findCycle } from '../core/invariants.ts';
import { type GoalState, unique } from '../core/model.ts';
import { listed } from '../core/text.ts';
import type { Match } from './match.ts';
import type { ImportFinding } from './tracker.ts';

/** Turns the other tool's ids into dependencies between Todos. A link that is left out is reported, and named in the body. */
export class Linker {
  private readonly bySource: Map<string, Match>;
  private readonly byTodoId: Map<string, Match>;
  /** Each link that this import added, as `FROM TO`, with its place in the order of adding. */
  private readonly added = new Map<string, number>();

  constructor(
    private readonly matches: Match[],
    private readonly findings: ImportFinding[],
  ) {
    // Reversed, so that the first of two items with one id gets the links to it.
    this.bySource = new Map(matches.toReversed().map((each) => [each.item.source.toLowerCase(), each]));
    this.byTodoId = new Map(matches.map((each) => [each.todo.id, each]));
  }

  private find(source: string | undefined): Match | undefined {
    return source === undefined ? undefined : this.bySource.get(source.toLowerCase());
  }

  /** The item, then its parent and that one's parent, or likewise its successors. A loop ends the chain. */
  private chain(source: string | undefined, field: 'parent' | 'successor'): Match[] {
    const chain = new Set<Match>();
    for (let each = this.find(source); each && !chain.has(each); each = this.find(each.item[field])) chain.add(each);
    return [...chain];
  }

  /** The item with this id or, if it was replaced, the last of its successors. */
  latest(source: string): Match | undefined {
    return this.chain(source, 'successor').at(-1);
  }

  /**
   * Gives the new Todos their dependencies, and returns how many. A cycle loses the link that was added last, so the
   * dependencies that items state are added before those that follow from parents.
   */
  addLinks(g: GoalState): number {
    const created = this.matches.filter(({ isNew }) => isNew);
    for (const from of created) {
      for (const source of from.item.depends_on) {
        const to = this.latest(source);
        if (!to) this.leaveOut(from, 'dangling_link', source, `depends on "${source}", which is not in the tracker`);
        else if (to.item.status === 'dropped')
          this.leaveOut(from, 'dangling_link', source, `depends on "${source}", which was dropped`);
        else this.add(from, to);
      }
    }
    // A parent waits for its children.
    for (const child of created) {
      const { parent: source } = child.item;
      const parent = this.find(source);
      if (source && !parent)
        this.leaveOut(child, 'dangling_link', source, `has the parent "${source}", which is not in the tracker`);
      if (parent?.isNew && child.item.status !== 'dropped') this.add(parent, child);
    }
    for (const child of created) if (g.todos.has(child.todo.id)) this.inheritDependencies(g, child);
    for (let cycle = findCycle(g); cycle; cycle = findCycle(g)) this.breakCycle(cycle);
    return this.added.size;
  }

  /** A child also waits for the unfinished work that its ancestors wait for. */
  private inheritDependencies(g: GoalState, child: Match) {
    const ancestors = this.chain(child.item.parent, 'parent');
    for (const source of unique(ancestors.flatMap(({ item }) => item.depends_on))) {
      const to = this.latest(source);
      if (!to || !g.todos.has(to.todo.id)) continue;
      // Some trackers list a parent's children as its dependencies. Those children do not wait for each other.
      const isListedByOwnParent = this.find(to.item.parent)?.item.depends_on.includes(source);
      if (!isListedByOwnParent) this.add(child, to);
    }
  }

  private add({ todo: from }: Match, { todo: to }: Match) {
    if (this.added.has(`${from.id} ${to.id}`)) return;
    this.added.set(`${from.id} ${to.id}`, this.added.size);
    from.depends_on.push(to.id);
  }

  /** Removes the link of a cycle that was added last. The Goal had no cycle before, so this import added at least one. */
  private breakCycle(cycle: string[]) {
    const links = cycle.slice(1).map((to, index) => `${cycle[index]} ${to}`);
    const last = links.reduce((a, b) => ((this.added.get(b) ?? -1) > (this.added.get(a) ?? -1) ? b : a));
    const [from, to] = last.split(' ').map((id) => this.byTodoId.get(id)) as [Match, Match];
    from.todo.depends_on = from.todo.depends_on.filter((id) => id !== to.todo.id);
    this.added.delete(last);
    const members = listed(
      cycle.slice(1).map((id) => `"${id}"`),
      10,
    );
    this.leaveOut(
      from,
      'cycle',
      to.item.source,
      `no longer waits for "${to.item.source}", which closed a cycle of ${members}`,
    );
  }

  private leaveOut({ item }: Match, kind: ImportFinding['kind'], source: string, message: string) {
    this.findings.push({ kind, where: item.where, message: `"${item.source}" ${message}` });
    item.otherFields['links left out'] = [item.otherFields['links left out'] ?? [], source].flat();
  }
}
