import { evidenceText } from '../../core/proof/label.ts';
import type { BoardEvidence } from '../../reports/goal-detail.ts';
import type { BoardGoal, View } from '../view.ts';
import { html, link } from './html.ts';
import { addressWith, ago, card, elementId, joined, list, tag, todoLink } from './parts.ts';

const FIRST_ROWS = 6;

function row({ state, route }: View, { goal, todos }: BoardGoal, record: BoardEvidence) {
  const { id, todo, result, summary, url, fresh, commit, by, at } = record;
  const proof = evidenceText(
    record,
    todos.find((each) => each.id === todo),
  );
  const facts = [
    todo && !route.todo && todoLink(goal.id, todo),
    html`${by}, ${ago(at, state.now)}`,
    result !== 'failed' && proof,
    commit && html`at <code>${commit.slice(0, 8)}</code>`,
    fresh === false && 'stale: the code has changed since',
  ];
  return html`<li id="${elementId(goal.id, 'evidence', id)}"><p>${result && tag(result, result === 'failed' ? 'bad' : 'good')}
    <span class="text">${link(summary, url)}</span></p><p class="soft">${joined(facts)}</p></li>`;
}

/** Newest first. With a Todo in the route, only its own. */
export function evidenceCard(view: View, goal: BoardGoal) {
  const all = addressWith(view, { show_evidence: String(FIRST_ROWS) });
  if (!goal.evidence) return card('evidence', 'Evidence', html`<p><a href="${all}">Show the evidence</a></p>`);
  const items = goal.evidence.filter(({ todo }) => !view.route.todo || todo === view.route.todo);
  const rows = list(view, { name: 'evidence', items, first: FIRST_ROWS, row: (record) => row(view, goal, record) });
  return card('evidence', 'Evidence', items.length ? rows : html`<p class="soft">None yet.</p>`);
}
