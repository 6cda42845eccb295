/** The page of one Todo, with nothing cut short. */

import { inScope } from '../../core/gate/blocking.ts';
import type { Gate } from '../../core/model.ts';
import { reached } from '../../core/time.ts';
import type { TodoView } from '../../core/todo/view.ts';
import type { GoalSummary } from '../../reports/overview.ts';
import type { BoardGoal, View } from '../view.ts';
import { questionsAbout } from './attention.ts';
import { todoDiff } from './changes.ts';
import { checkChanges } from './check-changes.ts';
import { evidenceCard } from './evidence.ts';
import { decisions } from './gates.ts';
import { type HtmlPart, html } from './html.ts';
import { failureCard, notesCard } from './notes.ts';
import { ago, card, elementId, goalLink, joined, tag, todoLink } from './parts.ts';
import { proofOf } from './proof.ts';
import { lineDialog, takeOut } from './steering.ts';
import { isTakenOut, proofTags, pullLink, stateTag } from './todos.ts';
import { turnsCard } from './turns.ts';

function reviewCard({ state }: View, { review }: TodoView) {
  if (!review) return undefined;
  const verdict = review.verdict === 'approve' ? tag('approved', 'good') : tag('changes requested', 'person');
  const content = html`<p>${verdict} <span class="soft">A model's opinion: ${review.by}, round ${review.round}, ${ago(review.at, state.now)}</span></p>
    ${review.findings && html`<p class="text quote">${review.findings}</p>`}`;
  return card('review', 'Review', content);
}

function facts({ state }: View, goal: BoardGoal, todo: TodoView) {
  const { id, claim, pr, branch, successor, finished_at } = todo;
  const links = (ids: string[]) =>
    ids.length > 0 &&
    joined(
      ids.map((each) => todoLink(goal.goal.id, each)),
      ', ',
    );
  const idsOf = (test: (other: TodoView) => boolean) => goal.todos.filter(test).map((other) => other.id);
  const isHeld = !!claim && !reached(claim.expires_at, state.now);
  const pull = pr ? goal.pulls[pr] : undefined;
  const rows: [string, HtmlPart][] = [
    ['Priority', `P${todo.priority}`],
    ['Labels', todo.labels.join(', ')],
    ['Held by', isHeld && html`${claim.agent_id}, who took it ${ago(claim.since, state.now)}`],
    ['Left by', claim && !isHeld && html`${claim.agent_id}, whose lease ran out ${ago(claim.expires_at, state.now)}`],
    ['After', links(todo.depends_on)],
    ['Before', links(idsOf((other) => other.depends_on.includes(id)))],
    ['Replaced by', links(successor ? [successor] : [])],
    ['Replaces', links(idsOf((other) => other.successor === id))],
    ['Checks', todo.checks.join(', ')],
    ['Effects', todo.effects.map(({ condition, status }) => `${condition} (${status})`).join(', ')],
    ['Branch', !(goal.goal.into && finished_at) && branch && html`<code>${branch}</code>`],
    ['Pull request', pr && joined([pullLink(goal, pr), pull?.state, pull?.ci && `CI ${pull.ci.status}`])],
    ['Finished', finished_at && ago(finished_at, state.now)],
  ];
  return html`<dl>${rows.map(([name, value]) => !!value && html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>`;
}

/** Whether a Gate blocks the Todo, or did. One on the whole Goal did if the Todo was unfinished at that time. */
const bearsOn = (gate: Gate, todo: TodoView) =>
  gate.blocks.includes(todo.id) ||
  todo.gates.includes(gate.id) ||
  inScope(gate, todo) ||
  (!!gate.blocks_goal && (!todo.finished_at || (gate.opened_at ?? '') < todo.finished_at));

export function todoPage(view: View, summary: GoalSummary, goal: BoardGoal, todo: TodoView) {
  const { id, title, why, body, summary: result } = todo;
  const [gates, proof] = [goal.gates.filter((gate) => bearsOn(gate, todo)), proofOf(todo)];
  return html`<section id="${elementId(goal.goal.id, 'page', id)}">
    <p class="crumbs soft">${goalLink(goal.goal.id)} / <code>${id}</code></p>
    <h2 class="name">${title}</h2><p>${stateTag(todo)} ${proofTags(todo)} ${why && `It ${why}.`}
    ${isTakenOut(todo) && todo.code && `Its work was taken out of ${goal.goal.into}.`}</p>
    ${questionsAbout(view, goal.goal.id, todo.gates)}${failureCard(view, todo)}${!isTakenOut(todo) && checkChanges(view, goal, todo)}
    <div class="columns"><div>
      ${result && card('result', 'Result', html`<p class="text">${result}</p>`)}
      ${body && card('body', 'What was asked', html`<p class="text">${body}</p>`)}
      ${proof && card('proof', 'Proof', proof)}${reviewCard(view, todo)}${notesCard(view, todo.notes)}${decisions(view, goal, gates)}${turnsCard(view, goal)}
      ${!(result || body || todo.code || todo.notes.length) && html`<p class="card soft">It has no description, note or code yet.</p>`}
    </div><div>${card('facts', 'Details', [facts(view, goal, todo), takeOut(view, goal, id)])}${evidenceCard(view, goal)}</div></div>
    ${todoDiff(view, goal, todo)}${lineDialog(view, summary, goal)}</section>`;
}
