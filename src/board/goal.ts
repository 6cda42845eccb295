import { TODO_STATES } from '../core/frontier.ts';
import { describeProblem } from '../core/model.ts';
import { clip, listed } from '../core/text.ts';
import type { GoalDetail, GoalOverview } from '../reports/overview.ts';
import { drawGraph, type GraphNode } from './graph.ts';
import { html, type Markup } from './html.ts';
import { age, anchor, type BoardTodo, evidenceLine, tag, toneOf, when } from './parts.ts';
import { drawTimeline } from './timeline.ts';
import { todoList } from './todos.ts';

const MOST_ROWS = 8;

const card = (title: string, content: Markup) => html`<section class="card"><h3>${title}</h3>${content}</section>`;

const rows = (items: Markup[], none: string) =>
  items.length === 0
    ? html`<p class="soft">${none}</p>`
    : html`<ul class="rows">${items.slice(0, MOST_ROWS).map((item) => html`<li>${item}</li>`)}
      ${items.length > MOST_ROWS && html`<li class="soft">and ${items.length - MOST_ROWS} more</li>`}</ul>`;

const todoLink = (goal: string, todo: BoardTodo) => html`<a href="#${anchor(goal, todo.id)}">${todo.id}</a>`;

/** Most pressing first: work in hand, questions, then the rest by priority. */
function graphNodes(goal: string, { todos, gates }: GoalDetail): GraphNode[] {
  const blocking = new Set(todos.flatMap((todo) => todo.gates));
  const questions = gates
    .filter(({ id }) => blocking.has(id))
    .map(({ id, question, authority, answer }) => ({
      id,
      title: question,
      caption: answer ? `Gate ${id}, rejected` : `for ${authority.join(', ')} · Gate ${id}`,
      tone: answer ? 'bad' : 'person',
      href: `#${anchor(goal, 'gate', id)}`,
      after: [],
    }));
  // A Gate that blocks a whole chain needs an arrow only to its start.
  const byId = new Map(todos.map((todo) => [todo.id, todo]));
  const ownGates = ({ gates, depends_on }: BoardTodo) =>
    gates.filter((gate) => !depends_on.some((id) => byId.get(id)?.gates.includes(gate)));
  const work = todos.map((todo) => ({
    id: todo.id,
    title: todo.title,
    caption: `${todo.state === 'claimed' ? `held by ${todo.claim?.agent_id}` : todo.state.replace('_', ' ')} · ${todo.id}`,
    tone: toneOf(todo),
    href: `#${anchor(goal, todo.id)}`,
    after: [...ownGates(todo), ...todo.depends_on, ...(/^todo_done:(.*)/.exec(todo.defer_until ?? '')?.slice(1) ?? [])],
  }));
  return [...questions, ...work].sort((a, b) => Number(b.tone === 'claimed') - Number(a.tone === 'claimed'));
}

function agents({ goal_id, agents }: GoalOverview, { todos }: GoalDetail, now: string) {
  const heldBy = (id: string) => todos.filter(({ claim }) => claim?.agent_id === id);
  const items = agents
    .toSorted((a, b) => heldBy(b.id).length - heldBy(a.id).length)
    .map(({ id, host_surface, activity, turn }) => {
      const held = heldBy(id).map(
        (
          todo,
        ) => html`<p>${todoLink(goal_id, todo)} ${todo.title}<br><span class="soft">for ${age(todo.claim?.since ?? now, now)};
          the lease ${(todo.claim?.expires_at ?? now) > now ? 'ends' : 'ended'} ${when(todo.claim?.expires_at ?? now)}</span></p>`,
      );
      return html`<b>${id}</b> ${activity === 'lapsed' ? tag('went silent', 'bad') : tag(activity)}
        <span class="soft">${host_surface}${turn && !turn.todo && `, on the ${turn.kind}`}</span>${held}`;
    });
  return rows(items, 'No agent has joined yet.');
}

function evidence(goal: string, { todos }: GoalDetail) {
  const items = todos.flatMap((todo) =>
    todo.evidence.toReversed().map((ref) => html`${todoLink(goal, todo)} ${evidenceLine(ref)}`),
  );
  return html`${rows(items, 'None on open or recently finished work.')}
    ${items.length > 0 && html`<p class="soft">Fresh: it saw this work tree's code, or its PR's head.</p>`}`;
}

function quota({ quota }: GoalOverview) {
  if (!quota) return html``;
  const { slots, spent, open_turns, window, frees_at } = quota;
  return html`<meter aria-label="Slots used" max="${slots}" high="${slots * 0.8}" optimum="0" value="${spent + open_turns}"></meter>
    <p><b>${spent} of ${slots}</b> slots spent in the last ${window}${open_turns > 0 && `, and ${open_turns} in use`}.</p>
    ${frees_at && html`<p class="soft">The next one frees at ${when(frees_at)}.</p>`}`;
}

export function goalSection(goal: GoalOverview, now: string) {
  const { goal_id: id, detail, next_actor: next, counts, unpushed } = goal;
  const outside = goal.waiting_on.filter(({ delivery, kind }) => !delivery && kind !== 'gate' && kind !== 'agent');
  return html`<section id="${anchor(id)}">
    <h2>${id} ${tag(goal.outcome ?? goal.status, detail ? goal.status : 'bad')}</h2>
    <p>${clip(goal.objective ?? '', 1000)}</p>
    <p class="soft">${TODO_STATES.flatMap((state) => (counts[state] ? `${counts[state]} ${state.replace('_', ' ')}` : [])).join(' · ')}</p>
    ${goal.problems && html`<ul class="card bad rows">${goal.problems.map((problem) => html`<li>${describeProblem(problem)}</li>`)}</ul>`}
    ${
      detail &&
      html`<section class="card"><h3>Todo graph</h3>${drawGraph(graphNodes(id, detail), id)}
        ${goal.status !== 'closed' && html`<p><b>Now:</b> ${goal.stopped_at}</p>`}
        ${next.kind !== 'none' && html`<p><b>Next:</b> ${next.who} <code class="command">${next.action}</code></p>`}
        ${unpushed && html`<p>${tag('not pushed', 'bad')} The code of ${listed(unpushed.todos)} had reached no remote when it was checked.</p>`}</section>
      <div class="columns">
        ${card('Who holds what', agents(goal, detail, now))}
        ${card('Evidence', evidence(id, detail))}
        ${
          outside.length > 0 &&
          card(
            'Waiting on the outside',
            rows(
              outside.map((wait) => html`${wait.what} <span class="soft">for ${age(wait.since, now)}</span>`),
              '',
            ),
          )
        }
        ${card('Quota', quota(goal))}
      </div>
      ${card('Working and waiting', drawTimeline(detail.timeline))}
      ${todoList(id, detail.todos)}`
    }</section>`;
}
