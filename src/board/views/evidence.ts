import { evidenceText } from '../../core/proof/label.ts';
import type { BoardEvidence } from '../../reports/goal-detail.ts';
import type { BoardGoal, View } from '../view.ts';
import { html, link } from './html.ts';
import { logsOf } from './notes.ts';
import { addressWith, ago, card, elementId, joined, list, logLink, matchingSearch, tag, todoLink } from './parts.ts';

const FIRST_ROWS = 6;

function row(view: View, { goal, todos }: BoardGoal, record: BoardEvidence) {
  const { state, route } = view;
  const { id, todo, result, summary, url, fresh, commit, by, at, log } = record;
  const proof = evidenceText(
    record,
    todos.find((each) => each.id === todo),
  );
  const facts = [
    todo && !route.todo && todoLink(goal.id, todo),
    html`${by}, ${ago(at, state.now)}`,
    result !== 'failed' && proof,
    commit && html`at <code>${commit.slice(0, 8)}</code>`,
    // Each landing outdates the evidence before it, which is no news.
    fresh === false && !goal.into && 'stale: the code has changed since',
    logLink(view, log, 'its log'),
  ];
  return html`<li id="${elementId(goal.id, 'evidence', id)}"><p>${result && tag(result, result === 'failed' ? 'bad' : 'good')}
    <span class="text">${link(summary, url)}</span></p><p class="soft">${joined(facts)}</p></li>`;
}

/** The state has these as notes. Left out here, they would leave only passes for work that did not land. */
const failedLandings = ({ todos }: BoardGoal) =>
  todos.flatMap(({ id: todo, notes }) =>
    notes.flatMap(({ kind, text: summary, failure, by, at }, index): BoardEvidence | [] => {
      if (kind !== 'failed' || !failure?.output || failure.code) return [];
      const [log] = logsOf(failure);
      return { id: `${todo} ${index}`, todo, tier: 'validated', result: 'failed', summary, by, at, log };
    }),
  );

/** Newest first. With a Todo in the route, only its own. */
export function evidenceCard(view: View, goal: BoardGoal) {
  const all = addressWith(view, { show_evidence: String(FIRST_ROWS) });
  if (!goal.evidence) return card('evidence', 'Evidence', html`<p><a href="${all}">Show the evidence</a></p>`);
  const records = [...goal.evidence, ...failedLandings(goal)].sort((a, b) => b.at.localeCompare(a.at));
  const own = records.filter(({ todo }) => !view.route.todo || todo === view.route.todo);
  const items = matchingSearch(view, own, ({ summary, todo, by, result }) => [summary, todo, by, result]);
  const none = html`<p class="soft">${own.length ? 'None matches the search.' : 'None yet.'}</p>`;
  const rows = list(view, { name: 'evidence', items, first: FIRST_ROWS, row: (record) => row(view, goal, record) });
  return card('evidence', 'Evidence', items.length ? rows : none);
}
