/** The page of one Todo, with nothing cut short. */

import type { CheckChange, Note } from '../../core/model.ts';
import type { TodoView } from '../../core/todo/view.ts';
import type { BoardGoal, View } from '../view.ts';
import { questionsAbout } from './attention.ts';
import { evidenceCard } from './evidence.ts';
import { decisions } from './gates.ts';
import { type HtmlPart, html } from './html.ts';
import { ago, card, command, elementId, goalLink, joined, list, tag, todoLink } from './parts.ts';
import { proofTag, pullLink, stateTag } from './todos.ts';

const LINE_TONES: Record<string, string> = { '@': 'hunk', '+': 'added', '-': 'removed' };

/** A file's header runs to its first hunk. After that, "--- x" is a removed line. */
function drawDiff(text: string) {
  let isHeader = /^(?:diff|---) /.test(text);
  const lines = text.split('\n').map((line) => {
    isHeader = line.startsWith('diff ') || (isHeader && !line.startsWith('@@'));
    return html`<span class="${isHeader ? 'file' : LINE_TONES[line.charAt(0)]}">${line || ' '}</span>`;
  });
  return html`<pre class="diff">${lines}</pre>`;
}

function diffCard({ diff, isLive }: View, { code }: TodoView) {
  if (code && !isLive)
    return card('diff', 'Diff', html`<p class="soft">A snapshot leaves it out. <code>loopx board</code> shows it.</p>`);
  if (!diff) return undefined;
  const content = html`<p class="soft">${diff.what}</p>${diff.text && drawDiff(diff.text)}
    <p class="soft">${diff.isCut && 'This is only its start. '}${command(diff.command)}</p>`;
  return card('diff', 'Diff', content);
}

const checkChange = ({ check, reason, diff }: CheckChange) =>
  html`<section class="card person"><h3>It changed the check "${check}"</h3>
    <p class="soft">The agent's reason:</p><p class="text quote">${reason}</p>${drawDiff(diff)}</section>`;

function reviewCard({ state }: View, { review }: TodoView) {
  if (!review) return undefined;
  const verdict = review.verdict === 'approve' ? tag('approved', 'good') : tag('changes requested', 'person');
  const content = html`<p>${verdict} <span class="soft">A model's opinion: ${review.by}, round ${review.round}, ${ago(review.at, state.now)}</span></p>
    ${review.findings && html`<p class="text quote">${review.findings}</p>`}`;
  return card('review', 'Review', content);
}

/** Newest first. */
export function notesCard(view: View, notes: Note[] = []) {
  const row = ([index, { by, at, text }]: [number, Note]) =>
    html`<li id="${elementId('note', String(index))}"><p class="soft">${by}, ${ago(at, view.state.now)}</p><p class="text">${text}</p></li>`;
  const items = [...notes.entries()].reverse();
  return items.length > 0 && card('notes', 'Notes', list(view, { name: 'notes', items, first: 20, row }));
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
  const pull = pr ? goal.pulls[pr] : undefined;
  const rows: [string, HtmlPart][] = [
    ['Priority', `P${todo.priority}`],
    ['Labels', todo.labels.join(', ')],
    ['Held by', claim && html`${claim.agent_id}, who took it ${ago(claim.since, state.now)}`],
    ['After', links(todo.depends_on)],
    ['Before', links(idsOf((other) => other.depends_on.includes(id)))],
    ['Replaced by', links(successor ? [successor] : [])],
    ['Replaces', links(idsOf((other) => other.successor === id))],
    ['Checks', todo.checks.join(', ')],
    ['Effects', todo.effects.map(({ condition, status }) => `${condition} (${status})`).join(', ')],
    ['Branch', branch && html`<code>${branch}</code>`],
    ['Pull request', pr && joined([pullLink(goal, pr), pull?.state, pull?.ci && `CI ${pull.ci.status}`])],
    ['Finished', finished_at && ago(finished_at, state.now)],
  ];
  return html`<dl>${rows.map(([name, value]) => !!value && html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>`;
}

export function todoPage(view: View, goal: BoardGoal, todo: TodoView) {
  const { id, title, why, body, summary } = todo;
  const gates = goal.gates.filter((gate) => gate.blocks.includes(id) || todo.gates.includes(gate.id));
  return html`<section id="${elementId(goal.goal.id, 'page', id)}">
    <p class="crumbs soft">${goalLink(goal.goal.id)} / <code>${id}</code></p>
    <h2 class="name">${title}</h2><p>${stateTag(todo)} ${proofTag(todo)} ${why && `It ${why}.`}</p>
    ${questionsAbout(view, goal.goal.id, todo.gates)}${todo.check_changes?.map(checkChange)}
    <div class="columns"><div>
      ${summary && card('result', 'Result', html`<p class="text">${summary}</p>`)}
      ${body && card('body', 'What was asked', html`<p class="text">${body}</p>`)}
      ${reviewCard(view, todo)}${diffCard(view, todo)}${notesCard(view, todo.notes)}
      ${!(summary || body || todo.code || todo.notes.length) && html`<p class="card soft">It has no description, note or code yet.</p>`}
    </div><div>${card('facts', 'Details', facts(view, goal, todo))}${evidenceCard(view, goal)}${decisions(view, goal, gates)}</div></div></section>`;
}
