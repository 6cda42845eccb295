import { Graph, layout } from '@dagrejs/dagre';
import { todoNamedBy } from '../core/condition/condition.ts';
import type { TodoView } from '../core/todo/view.ts';
import type { GoalDetail } from '../reports/goal-detail.ts';

interface Node {
  id: string;
  /** Ids of the nodes that must come first. */
  after: string[];
}

export type Point = { x: number; y: number };

/** One connected group of Todos and Gates. A box's point is its top left corner. */
export interface GraphGroup {
  width: number;
  height: number;
  boxes: (Point & { id: string; width: number; height: number })[];
  edges: Point[][];
}

export interface GraphLayout {
  groups: GraphGroup[];
  /** How many items have a link, and how many links there are. A large graph is drawn only in part. */
  items: number;
  links: number;
}

/** Past these a drawing is neither quick to lay out nor possible to read. Up to `whole` nodes, nothing is left out. */
const MOST = { whole: 20, nodes: 40, neighbours: 6 };
const [WIDTH, HEIGHT] = [200, 46];

/** Most pressing first: work in hand, questions, then the other live Todos and the few that finished last. */
function nodesOf({ todos: all, gates, progress }: GoalDetail): Node[] {
  const todos = all.filter(({ id, finished_at }) => !finished_at || progress.recent.some((each) => each.id === id));
  const blocking = new Set(todos.flatMap((todo) => todo.gates));
  const byId = new Map(todos.map((todo) => [todo.id, todo]));
  // A Gate that blocks a whole chain needs an arrow only to its start.
  const ownGates = ({ gates, depends_on }: TodoView) =>
    gates.filter((gate) => !depends_on.some((id) => byId.get(id)?.gates.includes(gate)));
  const nodeOf = (todo: TodoView) => ({
    id: todo.id,
    after: [...ownGates(todo), ...todo.depends_on, ...[todoNamedBy(todo.defer_until) ?? []].flat()],
  });
  return [
    ...todos.filter(({ state }) => state === 'claimed').map(nodeOf),
    ...gates.filter(({ id }) => blocking.has(id)).map(({ id }) => ({ id, after: [] })),
    ...todos.filter(({ state }) => state !== 'claimed').map(nodeOf),
  ];
}

/** Lays out the linked Todos and Gates that are nearest to the most pressing ones. */
export function graphLayout(detail: GoalDetail): GraphLayout {
  const nodes = nodesOf(detail);
  const all = new Graph();
  for (const { id } of nodes) all.setNode(id);
  for (const { id, after } of nodes) for (const first of after) if (all.hasNode(first)) all.setEdge(first, id);
  const linked = nodes.filter(({ id }) => all.neighbors(id).length);

  const chosen = new Set<string>();
  const groups: GraphGroup[] = [];
  const fan = linked.length > MOST.whole ? MOST.neighbours : MOST.whole;
  for (const { id } of linked) {
    if (chosen.size >= MOST.nodes - 1) break;
    if (chosen.has(id)) continue;
    // A Set visits what is added while it is walked, which makes this a breadth-first search.
    const group = new Set([id]);
    for (const one of group) {
      const next = (all.neighbors(one) as string[]).filter((each) => !chosen.has(each) && !group.has(each));
      for (const each of next.slice(0, fan)) if (chosen.size + group.size < MOST.nodes) group.add(each);
    }
    if (group.size === 1) continue;
    for (const each of group) chosen.add(each);
    groups.push(layOutGroup(linked.filter((node) => group.has(node.id))));
  }
  return { groups, items: linked.length, links: all.edgeCount() };
}

function layOutGroup(nodes: Node[]): GraphGroup {
  const graph = new Graph().setGraph({ rankdir: 'LR', nodesep: 14, ranksep: 36, marginx: 6, marginy: 6 });
  for (const { id } of nodes) graph.setNode(id, { width: WIDTH, height: HEIGHT });
  const links = nodes.flatMap(({ id, after }) =>
    [...new Set(after)]
      .filter((first) => graph.hasNode(first))
      .slice(-MOST.neighbours)
      .map((first) => [first, id]),
  );
  for (const [from, to] of links) graph.setEdge(from, to, {});
  layout(graph);

  const edges = links.map(([from, to]) => {
    const [start, end]: [Point, Point] = [graph.node(from), graph.node(to)];
    const bends: Point[] = graph.edge(from, to).points.slice(2, -2);
    return [{ x: start.x + WIDTH / 2, y: start.y }, ...bends, { x: end.x - WIDTH / 2, y: end.y }];
  });
  const boxes = nodes.map(({ id }) => {
    const { x, y } = graph.node(id);
    return { id, x: x - WIDTH / 2, y: y - HEIGHT / 2, width: WIDTH, height: HEIGHT };
  });
  const { width, height } = graph.graph();
  return { width, height, boxes, edges };
}
