import type { GraphGroup, Point } from '../graph-layout.ts';
import { routeHash } from '../route.ts';
import type { BoardGoal } from '../view.ts';
import { html } from './html.ts';
import { card, count, stateInWords } from './parts.ts';
import { toneOf } from './todos.ts';

function describe({ goal, todos, gates }: BoardGoal, id: string) {
  const todo = todos.find((each) => each.id === id);
  if (todo) {
    const state = todo.state === 'claimed' ? `held by ${todo.claim?.agent_id}` : stateInWords(todo.state);
    return { title: todo.title, caption: `${state} · ${id}`, tone: toneOf(todo), route: { goal: goal.id, todo: id } };
  }
  const { question = '', answer, authority = [] } = gates.find((each) => each.id === id) ?? {};
  const caption = answer ? `Gate ${id}, rejected` : `for ${authority.join(', ')} · Gate ${id}`;
  return { title: question, caption, tone: answer ? 'bad' : 'person', route: { goal: goal.id, held: id, at: 'todos' } };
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
function shortened(text: string, columns: number): string {
  let used = 0;
  const kept = [...text].filter((letter) => {
    used += letter >= '\u2e80' ? 2 : 1;
    return used <= columns;
  });
  return used > columns ? `${kept.slice(0, -1).join('')}…` : text;
}

function drawGroup(goal: BoardGoal, group: GraphGroup, arrow: string) {
  const boxes = group.boxes.map(({ id, x, y, width, height }) => {
    const { title, caption, tone, route } = describe(goal, id);
    return html`<a href="${routeHash(route)}" class="${tone}"><title>${title} (${caption})</title>
      <svg x="${x}" y="${y}" width="${width}" height="${height}">
      <rect x="1" y="1" width="${width - 2}" height="${height - 2}" rx="7"/>
      <text x="10" y="19">${shortened(title, 25)}</text><text x="10" y="36" class="state">${shortened(caption, 28)}</text></svg></a>`;
  });
  return html`<svg width="${group.width}" height="${group.height}" role="group" aria-label="Linked Todos">
    <marker id="${arrow}" markerWidth="7" markerHeight="6" refX="7" refY="3" orient="auto"><path d="M0 0L7 3L0 6z"/></marker>
    ${group.edges.map((points) => html`<path d="${curve(points)}" marker-end="url(#${arrow})"/>`)}${boxes}</svg>`;
}

/** Each connected group has a drawing of its own, so that several can share a row. */
export function graphCard(goal: BoardGoal) {
  const { groups, items, links } = goal.graph;
  if (groups.length === 0) return undefined;
  const [boxes, edges] = [groups.flatMap((group) => group.boxes), groups.flatMap((group) => group.edges)];
  const content = html`<div class="graph" id="drawing">${groups.map((group, index) => drawGroup(goal, group, `arrow_${index}`))}</div>
    ${edges.length < links && html`<p class="soft">This shows the most pressing ${boxes.length} of ${count(items)} linked items, and ${edges.length} of ${count(links)} links. The page of a Todo has all of its own.</p>`}`;
  return card('graph', 'What waits for what', content);
}
