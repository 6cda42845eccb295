/** The turns that agents have taken, and the page of one log. */

import { msBetween, span } from '../../core/time.ts';
import type { PastTurn } from '../../reports/turns.ts';
import type { BoardGoal, View } from '../view.ts';
import { html } from './html.ts';
import { logsOf } from './notes.ts';
import { ago, card, command, elementId, goalLink, joined, list, logLink, tag, todoLink } from './parts.ts';

export const TURN_WORK = { todo: 'a Todo', replan: 'the plan', audit: 'the audit' };

function outcomeTag({ isOpen, ended_at, failure, outcome, kind, hasAsked }: PastTurn) {
  if (!ended_at) return isOpen ? tag('open', 'busy') : tag('never ended', 'person');
  if (failure) return failure.code === 'usage_limit' ? tag('usage limit', 'outside') : tag('failed', 'bad');
  if (hasAsked && outcome !== 'done' && outcome !== 'in_review') return tag('asked a question', 'person');
  if (kind !== 'todo' || !outcome) return tag('ended');
  return outcome === 'no_progress'
    ? tag('no progress', 'person')
    : tag(outcome === 'progress' ? outcome : 'finished', 'good');
}

function turnLine({ state }: View, { goal }: BoardGoal, turn: PastTurn) {
  const { agent, todo, kind, started_at, ended_at } = turn;
  const times = [ago(started_at, state.now), ended_at && `took ${span(msBetween(started_at, ended_at))}`];
  return html`${outcomeTag(turn)} ${agent} on ${todo ? todoLink(goal.id, todo) : TURN_WORK[kind]} <span class="soft">${joined(times)}</span>`;
}

/** Newest first. With a Todo in the route, only its own. */
export function turnsCard(view: View, goal: BoardGoal) {
  const items = goal.turns.filter(({ todo }) => !view.route.todo || todo === view.route.todo);
  const row = (turn: PastTurn) =>
    html`<li class="ends turn" id="${elementId('turn', turn.id)}"><span>${turnLine(view, goal, turn)}</span>${logLink(view, turn.id, 'log')}</li>`;
  return items.length > 0 && card('turns', 'Turns', list(view, { name: 'turns', items, first: 6, row }));
}

/** The failure that ended a turn, or that a check's log is of. */
function failureBehind({ todos }: BoardGoal, name: string, turn?: PastTurn) {
  const notes = todos.flatMap((todo) => todo.notes.flatMap((note) => (note.failure ? { todo, note } : [])));
  return notes.findLast(({ todo, note }) =>
    turn
      ? todo.id === turn.todo && note.by === turn.agent && note.at === turn.ended_at
      : logsOf(note.failure ?? {}).includes(name),
  );
}

/** A turn's log has only what its agent printed, so the output of the check that failed it stands above. */
function aboutLog(view: View, goal: BoardGoal, name: string) {
  const turn = goal.turns.find(({ id }) => id === name);
  const { todo, note } = failureBehind(goal, name, turn) ?? {};
  if (!turn)
    return (
      todo &&
      note &&
      html`<p>${todoLink(goal.goal.id, todo.id, todo.title)} <span class="soft">${note.by}, ${ago(note.at, view.state.now)}</span></p>
      <p class="text quote">${note.text}</p>`
    );
  const failure = note?.failure ?? {};
  const logs = logsOf(failure).map((log) => logLink(view, log, 'the log of the failed check'));
  return html`<p>${turnLine(view, goal, turn)}</p>
    ${turn.failure && html`<p class="text quote">${turn.failure.message} ${joined(logs)}</p>`}
    ${failure.output && html`<pre class="output">${failure.output}</pre>`}`;
}

/** The page's script fills the log in, and only ever adds to it. */
export function logPage(view: View, goal: BoardGoal, name: string) {
  const path = view.logs?.get(name);
  const isMissing = view.logs ? !path : !view.isLive;
  const log = html`<div id="${elementId('log', name)}" class="card" data-log="${name}" data-fixed>
    <p><button type="button" class="earlier" hidden>Show earlier lines</button></p>
    <div class="log" tabindex="0" role="log" aria-live="off" aria-label="The log"><span></span><span></span></div>
    <p class="soft" role="status"></p></div>`;
  return html`<section id="${elementId(goal.goal.id, 'log', name)}"><p class="crumbs soft">${goalLink(goal.goal.id)} / <code>${name}</code></p>
    <h2 class="name">The log of ${name.startsWith('failed-') ? 'a failed check' : 'a turn'}</h2>
    ${aboutLog(view, goal, name)}
    ${isMissing ? html`<p class="card">This log is not here. Only the machine that wrote it has it, and only for a while.</p>` : log}
    ${path && html`<p>${command(path)}</p>`}</section>`;
}
