/** The head of a page: what is wrong, what waits for a usage limit, and then what waits for a person. */

import type { UsageLimit } from '../../core/model.ts';
import { shellWord } from '../../core/text.ts';
import { msBetween } from '../../core/time.ts';
import type { BoardAsk } from '../../reports/overview.ts';
import type { Trouble } from '../../reports/trouble.ts';
import { routeHash } from '../route.ts';
import { type BoardState, showsOnlyClosed, type View } from '../view.ts';
import { answerForm, questionText } from './gates.ts';
import { type HtmlPart, html, link } from './html.ts';
import {
  actForm,
  age,
  ago,
  bullets,
  command,
  count,
  duration,
  elementId,
  goalLink,
  joined,
  list,
  localTime,
  tag,
  todoLink,
  when,
} from './parts.ts';

const SHOWN_AT_FIRST = { troubles: 10, asks: 10, todos: 5 };

function troubleRow({ state }: View, { goal_id, key, label, what, heard_at, todo, url }: Trouble) {
  const facts = [
    heard_at && html`last heard from ${ago(heard_at, state.now)}`,
    todo && todoLink(goal_id, todo, 'open the Todo'),
    url && link('details', url),
    state.goals.length > 1 && html`in ${goalLink(goal_id)}`,
  ];
  return html`<li id="${elementId(goal_id, 'trouble', key)}">${tag(label, 'bad')} <span class="text">${what}</span>
    <span class="soft">${joined(facts)}</span></li>`;
}

const limitCard = ({ state }: View, goalId: string, { name, until }: UsageLimit) =>
  html`<p class="card outside limit" id="${elementId(goalId, 'limit', name)}">${tag('usage limit', 'outside')}
    <b>"${name}" takes no turn until ${localTime(until)}</b>, which is in ${duration(msBetween(state.now, until))}.
    A run that is up then goes on by itself. ${state.goals.length > 1 && html`<span class="soft">In ${goalLink(goalId)}.</span>`}</p>`;

const waitCard = (id: string, since: string, now: string, content: HtmlPart) =>
  html`<li class="card person wait" id="${id}"><p class="age" title="Since ${when(since)}">${age(since, now)}</p>
    <div>${content}</div></li>`;

function replies(view: View, ask: BoardAsk) {
  const { act, goal_id: goal, id, delivery } = ask;
  const commands = html`<p>${ask.commands.map(command)}</p>`;
  if (act?.name === 'answer' && view.state.github_only)
    return html`<p>This repository takes answers only as ${link('comments on GitHub', delivery?.url)}.</p>`;
  if (!act || view.readOnly) return html`${ask.url && html`<p>${link(`Open PR #${id}`, ask.url)}</p>`}${commands}`;
  if (act.name === 'answer')
    return answerForm({ act: 'answer', goal, id, seen: act.seen }, { ...ask, isAboutPlan: !!ask.plan });
  const button = html`<p class="buttons"><button class="primary">Resume</button></p>`;
  return actForm({ act: 'resume', goal, seen: act.seen }, button);
}

/** An approval covers all of it, so nothing is cut short. */
function planText({ todos, acceptance, assumptions }: NonNullable<BoardAsk['plan']>) {
  const row = ({ id, title, body, depends_on }: (typeof todos)[number]) =>
    html`<li><p><b>${title}</b> <span class="soft"><code>${id}</code>${depends_on.length > 0 && ` after ${depends_on.join(', ')}`}</span></p>
      ${body && html`<p class="text">${body}</p>`}</li>`;
  const part = (title: string, texts: string[]) =>
    texts.length > 0 && html`<p class="lead">${title}</p>${bullets(texts)}`;
  return html`<p class="question">May this plan start?</p><ol class="plan">${todos.map(row)}</ol>
    ${part('It is accepted when', acceptance)}${part('The planner assumes', assumptions)}
    <p class="lead soft">Approve to start the work, or reject to pause the Goal. To have the plan changed and then started, steer.</p>`;
}

function askCard(view: View, ask: BoardAsk) {
  const { delivery, goal_id, todos, plan } = ask;
  const named = todos.slice(0, SHOWN_AT_FIRST.todos).map((id) => todoLink(goal_id, id));
  const others = routeHash({ goal: goal_id, held: ask.id, at: 'todos' });
  const more =
    todos.length > named.length && html` and <a href="${others}">${count(todos.length - named.length)} more</a>`;
  const content = html`<div class="wording">${plan ? planText(plan) : questionText(ask.what)}</div>
    <p class="soft">${ask.kind === 'gate' && html`Gate <code>${ask.id}</code>.`} For <b>${ask.who}</b>, in ${goalLink(goal_id)}. ${todos.length > 0 && html`Holds up ${joined(named, ', ')}${more}.`}
      ${delivery?.status === 'delivered' && html`<span class="tag good">${link('delivered', delivery.url)}</span>`}
      ${delivery?.status === 'undelivered' && (delivery.error ? html`${tag('undelivered', 'bad')} ${delivery.error}` : 'No notification has been sent.')}</p>
    ${replies(view, ask)}`;
  return waitCard(elementId(goal_id, ask.kind, ask.id), ask.since, view.state.now, content);
}

/** The open ones among these Gates, so that they can be answered on the page of a Todo that they block. */
export function questionsAbout(view: View, goalId: string, gates: string[]) {
  const asks = view.state.asks.filter(
    ({ goal_id, id, choices }) => goal_id === goalId && choices && gates.includes(id),
  );
  return html`<ul class="cards" id="list_questions">${asks.map((ask) => askCard(view, ask))}</ul>`;
}

function proposalCard({ state, readOnly }: View, proposal: BoardState['proposals'][number]) {
  const { name, head, by, at, changes, texts = [], problems, seen } = proposal;
  const [summary, ...lines] = changes;
  const choices = problems.length ? ['reject'] : ['accept', 'reject'];
  const commandOf = (choice: string) =>
    command(`loopx proposal ${choice} ${shellWord(name)} --head ${head.slice(0, 10)}`);
  const button = (choice: string) =>
    html`<button name="choice" value="${choice}" class="${choice === 'reject' ? choice : 'primary'}">${choice}</button>`;
  const form = actForm({ act: 'proposal', id: name, seen }, html`<p class="buttons">${choices.map(button)}</p>`);
  const content = html`<div class="wording"><p class="question">Proposal "${name}" ${summary}</p>${bullets(lines)}
    ${texts.map(({ of, text }) => html`<p class="lead soft">The whole ${of}:</p><p class="text quote">${text}</p>`)}
    ${problems.length > 0 && html`<p>${tag('cannot be accepted', 'bad')}</p>${bullets(problems)}`}</div>
    <p class="soft">By ${by}.</p>${readOnly ? html`<p>${choices.map(commandOf)}</p>` : form}`;
  return waitCard(elementId('proposal', name), at, state.now, content);
}

/** Said only of a state that was just confirmed. The style sheet swaps the two when the page loses its server. */
function nothingWaits({ state, isLive }: View) {
  const unknown = `It is not known whether anything waits for a person.`;
  if (state.doubt) return html`<p class="card person" id="calm">${unknown}</p>`;
  if (!isLive) return html`<p class="calm" id="calm">Nothing waited for a person at ${localTime(state.now)}.</p>`;
  return html`<p class="calm if-connected" id="calm">Nothing waits for a person.</p><p class="card person if-lost">${unknown}</p>`;
}

/** The hand-over has the call to merge, after what a person should read first. */
const isInHandOver = ({ goal }: View, { goal_id, kind, commands }: BoardAsk) =>
  goal_id === goal?.goal.id && kind === 'review' && commands[0] === goal.hand_over?.next?.command;

/** For one Goal, or with none named for all. Proposals belong to no one Goal, and are always shown. */
export function attention(view: View, goalId?: string) {
  const { state } = view;
  const isHere = ({ goal_id }: { goal_id: string }) => goalId === undefined || goal_id === goalId;
  const [troubles, asks] = [state.troubles.filter(isHere), state.asks.filter(isHere)];
  const limits = state.goals
    .filter(isHere)
    .flatMap((goal) => goal.limits.map((each) => limitCard(view, goal.goal_id, each)));
  const elsewhere = state.troubles.length - troubles.length + state.asks.length - asks.length;
  // While a Goal is paused, no answer sets anything going.
  const orderOf = ({ act, since }: BoardAsk) => (act?.name === 'resume' ? 0 : Date.parse(since));
  const waits = [
    ...asks
      .filter((ask) => !isInHandOver(view, ask))
      .map((ask) => ({ order: orderOf(ask), draw: () => askCard(view, ask) })),
    ...state.proposals.map((proposal) => ({
      order: Date.parse(proposal.at),
      draw: () => proposalCard(view, proposal),
    })),
  ].sort((a, b) => a.order - b.order);
  const isCalm = asks.length + waits.length + troubles.length + limits.length + elsewhere === 0;
  const row = (trouble: Trouble) => troubleRow(view, trouble);
  return html`${limits}${
    troubles.length > 0 &&
    html`<section id="trouble"><h2>Trouble <span class="count bad">${count(troubles.length)}</span></h2>
      <div class="card bad">${list(view, { name: 'trouble', items: troubles, first: SHOWN_AT_FIRST.troubles, row })}</div></section>`
  }
    ${
      waits.length > 0 &&
      html`<section id="asks"><h2>Waiting for a person <span class="count person">${count(waits.length)}</span></h2>
      ${list(view, { name: 'asks', items: waits, first: SHOWN_AT_FIRST.asks, row: ({ draw }) => draw(), style: 'cards' })}</section>`
    }
    ${elsewhere > 0 && html`<p class="card person" id="elsewhere"><a href="${routeHash({ goals: 'all' })}">Other Goals need attention: ${count(elsewhere)}</a></p>`}
    ${isCalm && !showsOnlyClosed(view) && nothingWaits(view)}`;
}
