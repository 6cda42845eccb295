import type { TodoState } from '../../core/frontier.ts';
import { whyUnproved } from '../../core/hand-over/work.ts';
import { PROOF_TEXT, todoLabel } from '../../core/proof/label.ts';
import { unnoticedIn } from '../../core/proof/proof.ts';
import { plural } from '../../core/text.ts';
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

function proofTag(todo: TodoView) {
  const label = todoLabel(todo);
  if (!label) return undefined;
  if (whyUnproved(todo)) return tag('no test proves it', 'outline person');
  const tests = label === 'proved' && todo.proving_tests?.length;
  const tone = label === 'proved' || label === 'checks_pass' ? 'good' : '';
  return tag(tests ? `proved by ${plural(tests, 'test')}` : PROOF_TEXT[label], `outline ${tone}`);
}

/** What such work did is no longer on the Goal's branch. */
export const isTakenOut = ({ status, reverted }: TodoView) => status === 'dropped' && !!reverted;

/** What stands behind a Todo's work, and what speaks against it. */
export function proofTags(todo: TodoView) {
  if (isTakenOut(todo)) return undefined;
  const unnoticed = unnoticedIn(todo).length;
  return html`${proofTag(todo)} ${unnoticed > 0 && tag(`${plural(unnoticed, 'line')} unnoticed`, 'person')}
    ${!!todo.check_changes?.length && tag('changed a check', 'person')}`;
}

export const pullLink = ({ pulls }: BoardGoal, pr: number) => link(`PR #${pr}`, pulls[pr]?.url);

function row(goal: BoardGoal, todo: TodoView) {
  const { id, title, state, labels, claim, pr, why, review } = todo;
  const facts = [
    html`<code>${id}</code>`,
    state === 'claimed' && claim?.agent_id,
    why,
    pr && pullLink(goal, pr),
    review && (review.verdict === 'approve' ? 'a model approved it' : 'a model asks for changes'),
    ...labels,
  ];
  return html`<li class="todo" id="${elementId(goal.goal.id, 'todo', id)}"><span>${stateTag(todo)}</span>
    <div><p>${todoLink(goal.goal.id, id, title)} ${proofTags(todo)}</p>
    <p class="soft">${joined(facts)}</p></div></li>`;
}

function matchingTodos(view: View, goal: BoardGoal, todos: TodoView[]) {
  const evidence = new Map<string | undefined, string[]>();
  for (const { todo, summary } of view.route.find ? (goal.evidence ?? []) : [])
    evidence.get(todo)?.push(summary) ?? evidence.set(todo, [summary]);
  return matchingSearch(view, todos, (todo) => [
    ...[todo.id, todo.title, stateInWords(todo.state), todo.claim?.agent_id, todo.body, todo.summary],
    ...[todo.labels, todo.proving_tests, evidence.get(todo.id), todo.review?.findings].flat(),
    ...todo.notes.flatMap(({ text, failure }) => [text, failure?.output, failure?.agent_said]),
  ]);
}

/** The Todos that one wait holds up. A rejected Gate waits no more, and may still block some. */
function heldBy({ state }: View, { goal, todos }: BoardGoal, id: string) {
  const held = new Set(state.asks.find((ask) => ask.goal_id === goal.id && ask.id === id)?.todos);
  return todos.filter((todo) => held.has(todo.id) || todo.gates.includes(id));
}

function stateFilter(view: View, { counts }: GoalSummary) {
  const chosen = view.route.state === 'all' ? undefined : view.route.state;
  const choice = (state: string | undefined, words: string) =>
    html`<a href="${addressWith(view, { state, held: undefined, show_todos: undefined })}" aria-current="${String(chosen === state)}">${words}</a>`;
  const states = STATE_ORDER.filter((state) => counts[state]);
  return html`<p class="filter">${choice(undefined, 'all')}${states.map((state) => choice(state, `${stateInWords(state)} ${count(counts[state] ?? 0)}`))}</p>`;
}

export function todoList(view: View, summary: GoalSummary, goal: BoardGoal) {
  const { state, find, held } = view.route;
  const inState = (held ? heldBy(view, goal, held) : goal.todos).filter(
    (todo) => !state || state === 'all' || todo.state === state,
  );
  const items = matchingTodos(view, goal, inState);
  const unread = Object.values(summary.counts).reduce((sum, number) => sum + number, 0) - goal.todos.length;
  const content = html`${searchBox(view, 'Search the Todos and evidence')}${stateFilter(view, summary)}
    ${held && html`<p class="soft">Only those that <code>${held}</code> holds up. <a href="${addressWith(view, { held: undefined })}">Show all</a></p>`}
    ${find && html`<p class="soft" role="status">${count(items.length)} of ${count(inState.length)} match.</p>`}
    ${list(view, { name: 'todos', items, first: 25, row: (todo) => row(goal, todo) })}
    ${!goal.evidence && unread > 0 && html`<p class="more"><a href="${addressWith(view, { state: 'all' })}">Include ${count(unread)} that finished earlier</a></p>`}`;
  return card('todos', 'Todos', goal.todos.length ? content : html`<p class="soft">None yet.</p>`);
}
