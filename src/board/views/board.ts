import { pageOf, routeHash } from '../route.ts';
import { goalIdOf, showsOnlyClosed, type View } from '../view.ts';
import { attention } from './attention.ts';
import { goalPage } from './goal.ts';
import { goalsPage } from './goals.ts';
import { html } from './html.ts';
import { age, count, goalLink, localTime } from './parts.ts';
import { todoPage } from './todo.ts';
import { logPage } from './turns.ts';

const ALL_GOALS = routeHash({ goals: 'all' });

const waitsIn = ({ state }: View) => state.asks.length + state.proposals.length;

export function titleOf(view: View) {
  const number = waitsIn(view) + view.state.troubles.length;
  const mark = `${number || ''}${view.state.doubt ? '?' : ''}`;
  return `${mark && `(${mark}) `}loopx board`;
}

function doubtBanner({ state: { doubt, changed_at, now } }: View) {
  if (!doubt) return undefined;
  const { cause, confirmed_at } = doubt;
  const last = confirmed_at
    ? html`The state was last fetched at ${localTime(confirmed_at)}, ${age(confirmed_at, now)} ago.`
    : html`This board has not fetched the state.${changed_at && html` The last change that it knows is from ${localTime(changed_at)}.`}`;
  return html`<p class="banner" id="doubt" role="alert"><b>This may be out of date.</b> ${last} ${cause}</p>`;
}

/** It stays in view on every page. The browser's script fills `lost` when the server does not answer, and `messages` after an act. */
function topBar(view: View) {
  const { state, isLive, readOnly } = view;
  const liveness = !isLive
    ? html`<span class="tag">Snapshot of ${localTime(state.now)}</span>`
    : !state.doubt &&
      html`<span class="tag good if-connected" title="Revision ${state.revision.slice(0, 8)}">Live</span>`;
  // With one Goal, its own page has all that waits.
  const waitsAt = state.goals.length > 1 ? ALL_GOALS : '#';
  const total = (number: number, tone: string, words: string) =>
    number > 0 && html`<a class="tag ${tone}" href="${waitsAt}">${words} ${count(number)}</a>`;
  return html`<header id="top"><div class="top"><h1><a href="#">loopx</a></h1><a href="${ALL_GOALS}">All Goals</a>
    <p>${total(state.troubles.length, 'bad', 'Trouble')} ${total(waitsIn(view), 'person', 'For a person')}
    ${isLive && readOnly && html`<span class="tag" title="${readOnly}">Read-only</span>`} ${liveness}</p></div>
    <p class="banner" id="lost" role="alert" hidden data-fixed></p>${doubtBanner(view)}
    <div id="messages" role="status" data-fixed></div></header>`;
}

function content(view: View) {
  const { state, route, goal } = view;
  const id = goalIdOf(view);
  if (id === undefined) return html`${attention(view)}${goalsPage(view)}`;
  const summary = state.goals.find(({ goal_id }) => goal_id === id);
  if (!summary) return html`<p class="card">There is no Goal "${id}". <a href="${ALL_GOALS}">See all Goals</a></p>`;
  if (goal && route.log) return logPage(view, goal, route.log);
  if (!route.todo || !goal) return goalPage(view, summary, goal);
  const todo = goal.todos.find((each) => each.id === route.todo);
  return todo
    ? todoPage(view, summary, goal, todo)
    : html`<p class="card">${goalLink(id)} has no Todo "${route.todo}".</p>`;
}

/** All of the page that changes with the state or the route. `data-page` is the same by whichever route it is reached. */
export function drawBoard(view: View) {
  const [goal, isClosed] = [goalIdOf(view), showsOnlyClosed(view)];
  const page = pageOf({ ...view.route, goal, goals: goal ? undefined : 'all' });
  return html`<div id="board" data-title="${titleOf(view)}" data-page="${page}" ${isClosed && html`data-closed`}>${topBar(view)}
    <main id="main" tabindex="-1">${content(view)}</main>
    <footer class="soft">Revision <code>${view.state.revision.slice(0, 8)}</code>. ${view.readOnly}</footer></div>`;
}
