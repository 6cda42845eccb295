import { Graph, layout } from '@dagrejs/dagre';
import { html } from './html.ts';

export interface GraphNode {
  id: string;
  title: string;
  /** The words under the title. */
  caption: string;
  /** The class that colours it. */
  tone: string;
  href: string;
  /** Ids of the nodes that must come first. */
  after: string[];
}

type Point = { x: number; y: number };

/** Past these a drawing is neither quick to lay out nor possible to read. Up to `whole` nodes, nothing is left out. */
const MOST = { whole: 20, nodes: 40, neighbours: 6 };
const [WIDTH, HEIGHT] = [216, 46];

/** Draws the linked nodes nearest to the start of `nodes`, which comes most pressing first. */
export function drawGraph(nodes: GraphNode[], key: string) {
  const all = new Graph();
  for (const node of nodes) all.setNode(node.id, node);
  for (const { id, after } of nodes) for (const first of after) if (all.hasNode(first)) all.setEdge(first, id);
  const linked = nodes.filter(({ id }) => all.neighbors(id).length);
  if (linked.length === 0) return html`<p class="soft">No open Todo waits for another Todo or for a Gate.</p>`;

  const chosen = new Set<string>();
  const groups: GraphNode[][] = [];
  const fan = linked.length > MOST.whole ? MOST.neighbours : MOST.whole;
  for (const { id } of linked) {
    if (chosen.has(id)) continue;
    // A Set visits what is added while it is walked, which makes this a breadth-first search.
    const group = new Set([id]);
    for (const one of group) {
      const next = (all.neighbors(one) as string[]).filter((each) => !chosen.has(each) && !group.has(each));
      for (const each of next.slice(0, fan)) if (chosen.size + group.size < MOST.nodes) group.add(each);
    }
    if (group.size === 1) continue;
    for (const each of group) chosen.add(each);
    groups.push(linked.filter((node) => group.has(node.id)));
  }
  const drawn = groups.map((group, index) => drawGroup(group, `arrow_${key}_${index}`));
  const links = drawn.reduce((sum, each) => sum + each.links, 0);
  return html`<div class="graph" id="graph_${key}">${drawn.map(({ svg }) => svg)}</div>
    ${links < all.edgeCount() && html`<p class="soft">Drawn: ${chosen.size} of ${linked.length} linked items and ${links} of ${all.edgeCount()} links, the most pressing first. The list below has every open Todo.</p>`}`;
}

/** Each connected group has a drawing of its own, so that several can share a row. */
function drawGroup(nodes: GraphNode[], arrow: string) {
  const graph = new Graph().setGraph({ rankdir: 'LR', nodesep: 14, ranksep: 48, marginx: 6, marginy: 6 });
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
    const path = [{ x: start.x + WIDTH / 2, y: start.y }, ...bends, { x: end.x - WIDTH / 2, y: end.y }];
    return html`<path d="${curve(path)}" marker-end="url(#${arrow})"/>`;
  });
  const boxes = nodes.map(({ id, title, caption, tone, href }) => {
    const { x, y } = graph.node(id);
    return html`<a href="${href}" class="${tone}"><title>${title} (${caption})</title>
      <svg x="${x - WIDTH / 2}" y="${y - HEIGHT / 2}" width="${WIDTH}" height="${HEIGHT}">
      <rect x="1" y="1" width="${WIDTH - 2}" height="${HEIGHT - 2}" rx="6"/>
      <text x="10" y="19">${shortened(title)}</text><text x="10" y="36" class="state">${shortened(caption)}</text></svg></a>`;
  });
  const { width, height } = graph.graph();
  const svg = html`<svg width="${width}" height="${height}" role="group" aria-label="Linked Todos">
    <marker id="${arrow}" markerWidth="7" markerHeight="6" refX="7" refY="3" orient="auto"><path d="M0 0L7 3L0 6z"/></marker>
    ${edges}${boxes}</svg>`;
  return { svg, links: links.length };
}

/** Leaves and enters each point level, so that an edge meets a box square on. */
const curve = (points: Point[]) =>
  points
    .map(({ x, y }, index) => {
      const last = points[index - 1];
      return last ? `C${(last.x + x) / 2} ${last.y} ${(last.x + x) / 2} ${y} ${x} ${y}` : `M${x} ${y}`;
    })
    .join('');

/** SVG text neither wraps nor ends in an ellipsis by itself. East Asian letters and emoji take two columns. */
function shortened(text: string, columns = 27): string {
  let used = 0;
  const kept = [...text].filter((letter) => {
    used += letter >= '\u2e80' ? 2 : 1;
    return used <= columns;
  });
  return used > columns ? `${kept.slice(0, -1).join('')}…` : text;
}
