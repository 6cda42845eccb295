import type { TodoState } from '../../core/frontier.ts';
import { PROOF_TEXT, todoLabel } from '../../core/proof/label.ts';
import type { TodoView } from '../../core/todo/view.ts';
import type { GoalSummary } from '../../reports/overview.ts';
import type { BoardGoal, View } from '../view.ts';
import { html, link } from './html.ts';
import {
  addressWith,
  card,
  count,
  elementId,
  joined,
  list,
  matchingSearch,
  searchBox,
  stateInWords,
  tag,
  todoLink,
} from './parts.ts';

/** The filters keep their places while the counts change. */
const STATE_ORDER: TodoState[] = [
  'claimed',
  'in_review',
  'ready',
  'blocked',
  'deferred',
  'done',
  'superseded',
  'dropped',
];

/** Work that a Gate blocks takes the colour of waiting for a person. */
export const toneOf = (todo: TodoView) => (todo.gates.length ? 'person' : todo.state);

export const stateTag = (todo: TodoView) => tag(stateInWords(todo.state), toneOf(todo));

export function proofTag(todo: TodoView) {
  const label = todoLabel(todo);
  return label && tag(PROOF_TEXT[label], `outline ${label === 'proved' || label === 'checks_pass' ? 'good' : ''}`);
}

export const pullLink = ({ pulls }: BoardGoal, pr: number) => link(`PR #${pr}`, pulls[pr]?.url);

function row(goal: BoardGoal, todo: TodoView) {
  const { id, title, state, labels, claim, pr, why, review, check_changes } = todo;
  const facts = [
    html`<code>${id}</code>`,
    state === 'claimed' && claim?.agent_id,
    why,
    pr && pullLink(goal, pr),
    review && (review.verdict === 'approve' ? 'a model approved it' : 'a model asks for changes'),
    ...labels,
  ];
  return html`<li class="todo" id="${elementId(goal.goal.id, 'todo', id)}"><span>${stateTag(todo)}</span>
    <div><p>${todoLink(goal.goal.id, id, title)} ${proofTag(todo)} ${!!check_changes?.length && tag('changed a check', 'person')}</p>
    <p class="soft">${joined(facts)}</p></div></li>`;
}

const searchText = (todo: TodoView) => [
  ...[todo.id, todo.title, stateInWords(todo.state), todo.claim?.agent_id, todo.body, todo.summary],
  ...todo.labels,
  ...todo.notes.map(({ text }) => text),
  ...todo.gates.map((id) => `gate:${id}`),
];

function stateFilter(view: View, { counts }: GoalSummary) {
  const chosen = view.route.state === 'all' ? undefined : view.route.state;
  const choice = (state: string | undefined, words: string) =>
    html`<a href="${addressWith(view, { state, show_todos: undefined })}" aria-current="${String(chosen === state)}">${words}</a>`;
  const states = STATE_ORDER.filter((state) => counts[state]);
  return html`<p class="filter">${choice(undefined, 'all')}${states.map((state) => choice(state, `${stateInWords(state)} ${count(counts[state] ?? 0)}`))}</p>`;
}

export function todoList(view: View, summary: GoalSummary, goal: BoardGoal) {
  const { state, find } = view.route;
  const inState = goal.todos.filter((todo) => !state || state === 'all' || todo.state === state);
  const items = matchingSearch(view, inState, searchText);
  const unread = Object.values(summary.counts).reduce((sum, number) => sum + number, 0) - goal.todos.length;
  const content = html`${searchBox(view, 'Search the Todos')}${stateFilter(view, summary)}
    ${find && html`<p class="soft" role="status">${count(items.length)} of ${count(inState.length)} match.</p>`}
    ${list(view, { name: 'todos', items, first: 25, row: (todo) => row(goal, todo) })}
    ${!goal.evidence && unread > 0 && html`<p class="more"><a href="${addressWith(view, { state: 'all' })}">Include ${count(unread)} that finished earlier</a></p>`}`;
  return card('todos', 'Todos', goal.todos.length ? content : html`<p class="soft">None yet.</p>`);
}
