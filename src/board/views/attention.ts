/** The head of a page: what is wrong, then what waits for a person. */

import type { Review } from '../../app/proposal/review.ts';
import { shellWord } from '../../core/text.ts';
import type { BoardAsk } from '../../reports/overview.ts';
import type { Trouble } from '../../reports/trouble.ts';
import { routeHash } from '../route.ts';
import type { View } from '../view.ts';
import { answerForm } from './gates.ts';
import { type HtmlPart, html, link } from './html.ts';
import { actForm, age, ago, command, count, elementId, goalLink, joined, list, tag, todoLink, when } from './parts.ts';

const SHOWN_AT_FIRST = { troubles: 10, asks: 5, todos: 5 };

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

const waitCard = (id: string, since: string, now: string, content: HtmlPart) =>
  html`<li class="card person wait" id="${id}"><p class="age" title="Since ${when(since)}">${age(since, now)}</p>
    <div>${content}</div></li>`;

function replies(view: View, ask: BoardAsk) {
  const { act, goal_id: goal, id, delivery } = ask;
  const commands = html`<p>${ask.commands.map(command)}</p>`;
  if (act?.name === 'answer' && view.state.github_only)
    return html`<p>This repository takes answers only as ${link('comments on GitHub', delivery?.url)}.</p>`;
  if (!act || view.readOnly) return html`${ask.url && html`<p>${link(`Open PR #${id}`, ask.url)}</p>`}${commands}`;
  if (act.name === 'answer') return answerForm({ act: 'answer', goal, id, seen: act.seen }, ask);
  const button = html`<p class="buttons"><button class="primary">Resume</button></p>`;
  return actForm({ act: 'resume', goal, seen: act.seen }, button);
}

function askCard(view: View, ask: BoardAsk) {
  const { delivery, goal_id, todos, blocks } = ask;
  const named = todos.slice(0, SHOWN_AT_FIRST.todos).map((id) => todoLink(goal_id, id));
  const others = routeHash({ goal: goal_id, find: ask.choices && `gate:${ask.id}` });
  const more = blocks > named.length && html` and <a href="${others}">${count(blocks - named.length)} more</a>`;
  const content = html`<p class="question text">${ask.what}</p>
    <p class="soft">For <b>${ask.who}</b>, in ${goalLink(goal_id)}. ${blocks > 0 && html`Holds up ${joined(named, ', ')}${more}.`}
      ${delivery?.status === 'delivered' && html`<span class="tag good">${link('delivered', delivery.url)}</span>`}
      ${delivery?.status === 'undelivered' && html`${tag('undelivered', 'bad')} ${delivery.error ?? 'Nobody has been told.'}`}</p>
    ${replies(view, ask)}`;
  return waitCard(elementId(goal_id, ask.kind, ask.id), ask.since, view.state.now, content);
}

/** The open ones among these Gates, so that they can be answered on the page of a Todo that they block. */
export function questionsAbout(view: View, goalId: string, gates: string[]) {
  const asks = view.state.asks.filter(
    ({ goal_id, id, choices }) => goal_id === goalId && choices && gates.includes(id),
  );
  return asks.length > 0 && html`<ul class="cards">${asks.map((ask) => askCard(view, ask))}</ul>`;
}

function proposalCard({ state, readOnly }: View, { name, head, by, at, changes, problems }: Review) {
  const [summary, ...lines] = changes;
  const accept = readOnly
    ? html`<p>${command(`loopx proposal accept ${shellWord(name)} --head ${head.slice(0, 10)}`)}</p>`
    : actForm(
        { act: 'accept', id: name, seen: head },
        html`<p class="buttons"><button class="primary">Accept</button></p>`,
      );
  const refusal = html`<p>${tag('cannot be accepted', 'bad')}</p>${problems.map((problem) => html`<p class="text">${problem}</p>`)}
    <p>${command(`loopx proposal reject ${shellWord(name)}`)}</p>`;
  const content = html`<p class="question">Proposal "${name}" ${summary}</p><p class="soft">By ${by}.</p>
    <ul class="changes">${lines.map((line) => html`<li class="text">${line}</li>`)}</ul>${problems.length ? refusal : accept}`;
  return waitCard(elementId('proposal', name), at, state.now, content);
}

/** Said only of a state that was just confirmed. The style sheet swaps the two when the page loses its server. */
function nothingWaits({ state, isLive }: View) {
  const unknown = `It is not known whether anything waits for a person.`;
  if (state.doubt) return html`<p class="card person" id="calm">${unknown}</p>`;
  if (!isLive) return html`<p class="calm" id="calm">Nothing waited for a person at ${when(state.now)}.</p>`;
  return html`<p class="calm if-connected" id="calm">Nothing waits for a person.</p><p class="card person if-lost">${unknown}</p>`;
}

/** For one Goal, or with none named for all. Proposals belong to no one Goal, and are always shown. */
export function attention(view: View, goalId?: string) {
  const { state } = view;
  const isHere = ({ goal_id }: { goal_id: string }) => goalId === undefined || goal_id === goalId;
  const [troubles, asks] = [state.troubles.filter(isHere), state.asks.filter(isHere)];
  const elsewhere = state.troubles.length - troubles.length + state.asks.length - asks.length;
  const waits = [
    ...asks.map((ask) => ({ since: ask.since, draw: () => askCard(view, ask) })),
    ...state.proposals.map((proposal) => ({ since: proposal.at, draw: () => proposalCard(view, proposal) })),
  ].sort((a, b) => Date.parse(a.since) - Date.parse(b.since));
  const row = (trouble: Trouble) => troubleRow(view, trouble);
  return html`${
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
    ${waits.length + troubles.length + elsewhere === 0 && nothingWaits(view)}`;
}
