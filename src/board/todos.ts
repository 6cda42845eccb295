import { clip } from '../core/text.ts';
import { html } from './html.ts';
import { anchor, type BoardTodo, evidenceLine, tag, toneOf, when } from './parts.ts';

/** Enough to see what a Todo is about, while a thousand of them stay a small page. */
const MOST = { text: 600, notes: 3 };

function row(goal: string, todo: BoardTodo) {
  const { id, title, state, priority, labels, why, claim, pr, branch, body, summary, notes, depends_on } = todo;
  const facts = [
    `P${priority}`,
    state === 'claimed' && claim?.agent_id,
    todo.self_reported && 'self-reported',
    pr && `PR #${pr}`,
    ...labels,
  ];
  return html`<details id="${anchor(goal, id)}"><summary>${tag(state, toneOf(todo))} <code>${id}</code> ${title}
    <span class="soft">${facts.filter(Boolean).join(' · ')}</span></summary><div>
    ${why && html`<p>It ${why}.</p>`}
    ${depends_on.length > 0 && html`<p>After ${depends_on.map((each) => html`<a href="#${anchor(goal, each)}">${each}</a> `)}</p>`}
    ${branch && html`<p>On <code>${branch}</code></p>`}
    ${body && html`<p class="text">${clip(body, MOST.text)}</p>`}
    ${notes.slice(-MOST.notes).map(({ by, at, text }) => html`<p class="text"><span class="soft">${by}, ${when(at)}:</span> ${clip(text, MOST.text)}</p>`)}
    ${summary && html`<p class="text"><b>Result:</b> ${clip(summary, MOST.text)}</p>`}
    ${todo.evidence.map((ref) => html`<p>${evidenceLine(ref)}</p>`)}
    <code class="command">loopx todo show ${id} --goal-id ${goal}</code></div></details>`;
}

const ORDER = ['claimed', 'in_review', 'ready', 'blocked', 'deferred', 'done', 'superseded', 'dropped'];

export const todoList = (goal: string, todos: BoardTodo[]) =>
  html`<section class="card todos" id="todos_${goal}"><h3>Open and recently finished Todos</h3>
    <label class="soft" for="filter_${goal}">Filter by any words, such as a state, label or agent (press /): <output></output></label>
    <input type="search" id="filter_${goal}" autocomplete="off">
    ${todos.toSorted((a, b) => ORDER.indexOf(a.state) - ORDER.indexOf(b.state)).map((todo) => row(goal, todo))}
    <button type="button" hidden>Show all</button></section>`;
