/** The pages of one Goal: its overview, and its changes. */

import { limitId } from '../../core/limits/usage-limit.ts';
import { clip } from '../../core/text.ts';
import type { Wait } from '../../core/wait/waits.ts';
import type { GoalSummary } from '../../reports/overview.ts';
import type { AgentRow } from '../../reports/trouble.ts';
import { routeHash } from '../route.ts';
import { type BoardGoal, isBeingRun, type View } from '../view.ts';
import { attention } from './attention.ts';
import { changesPage } from './changes.ts';
import { evidenceCard } from './evidence.ts';
import { decisions } from './gates.ts';
import { graphCard } from './graph.ts';
import { handOverCard } from './hand-over.ts';
import { html } from './html.ts';
import { notesCard } from './notes.ts';
import {
  actForm,
  age,
  ago,
  bullets,
  card,
  command,
  elementId,
  joined,
  linesChanged,
  list,
  tag,
  todoLink,
} from './parts.ts';
import { runSection } from './run.ts';
import { hasSpend, progress, slots, spend, statusTag } from './standing.ts';
import { lineDialog, requestsCard, steerCard } from './steering.ts';
import { drawTimeline } from './timeline.ts';
import { pullLink, todoList } from './todos.ts';
import { TURN_WORK, turnsCard } from './turns.ts';

const AGENT_TAGS = {
  silent: tag('went silent', 'bad'),
  failing: tag('failing', 'bad'),
  working: tag('working'),
  idle: tag('idle'),
};

/** An objective may be a whole issue, which must not push the rest off the screen. */
const OBJECTIVE_LENGTH = 280;

function agentsCard(view: View, { goal_id, agents }: GoalSummary) {
  const { now } = view.state;
  const row = ({ id, host_surface, state, heard_at, turn, claims }: AgentRow) => {
    const facts = [
      host_surface,
      turn && turn.kind !== 'todo' && `on ${TURN_WORK[turn.kind]}`,
      heard_at && html`last heard from ${ago(heard_at, now)}`,
    ];
    const held = claims.map(
      ({ todo, title, since, expires_at }) => html`<p>${todoLink(goal_id, todo, title)}
        <span class="soft">${expires_at > now ? `for ${age(since, now)}` : html`until its lease ran out ${ago(expires_at, now)}`}</span></p>`,
    );
    return html`<li id="${elementId(goal_id, 'agent', id)}"><p><b>${id}</b> ${AGENT_TAGS[state]} <span class="soft">${joined(facts)}</span></p>${held}</li>`;
  };
  const rows = list(view, { name: 'agents', items: agents, first: 8, row });
  return card('agents', 'Agents', agents.length ? rows : html`<p class="soft">No agent has joined yet.</p>`);
}

/** A usage limit is at the top of the page. */
function outsideCard(view: View, { goal_id, waiting_on, limits }: GoalSummary) {
  const items = waiting_on.filter(
    ({ delivery, kind, id }) =>
      !delivery && kind !== 'gate' && kind !== 'agent' && !limits.some(({ name }) => limitId(name) === id),
  );
  const row = ({ kind, id, what, since }: Wait) =>
    html`<li id="${elementId(goal_id, 'outside', kind, id, what)}">${what} <span class="soft">for ${age(since, view.state.now)}</span></li>`;
  return (
    items.length > 0 && card('outside', 'Waiting on the outside', list(view, { name: 'outside', items, first: 8, row }))
  );
}

function acceptanceCard({ state }: View, { goal: { acceptance, audit, assumptions = [] } }: BoardGoal) {
  const findings = audit?.findings ?? [];
  const untried = acceptance.filter(({ text }) => !findings.some(({ item }) => item === text));
  const content = html`<ul class="rows">
    ${findings.toSorted((a, b) => Number(!!a.met) - Number(!!b.met)).map(({ item, met, saw }) => html`<li><p>${met ? tag('met', 'good') : tag(met === false ? 'not met' : 'no verdict', 'bad')} <span class="text">${item}</span></p><p class="text quote">${saw}</p></li>`)}
    ${untried.map(({ text, check }) => html`<li>${audit && !check && tag('no verdict', 'bad')} <span class="text">${text}</span> ${check && html`<span class="soft">by the check "${check}"</span>`}</li>`)}</ul>
    ${audit && html`<p class="soft">The findings are a model's own report: ${audit.by}, ${ago(audit.at, state.now)}.</p>`}`;
  return [
    acceptance.length + findings.length > 0 && card('acceptance', 'Acceptance', content),
    assumptions.length > 0 && card('assumptions', 'The planner assumed', bullets(assumptions)),
  ];
}

function objectiveText({ goal_id, objective = '' }: GoalSummary) {
  const start = clip(objective.split('\n', 3).join('\n'), OBJECTIVE_LENGTH);
  const whole = html`<details id="${elementId(goal_id, 'objective')}"><summary>The whole request</summary><p class="text quote">${objective}</p></details>`;
  return html`<p class="text objective">${start}</p>${start !== objective && whole}`;
}

function tabs({ route }: View, { goal, progress, hand_over }: BoardGoal) {
  const { change, tip } = progress;
  const size = change && (!goal.into || change.commit === tip) && linesChanged(change);
  return html`<nav class="tabs" aria-label="The Goal's pages">
    <a href="${routeHash({ goal: goal.id })}" aria-current="${String(!route.changes)}">${hand_over ? 'Hand-over' : 'Overview'}</a>
    <a href="${routeHash({ goal: goal.id, changes: 'file' })}" aria-current="${String(!!route.changes)}">Changes ${size}</a></nav>`;
}

function head(view: View, summary: GoalSummary, goal?: BoardGoal) {
  const { goal_id, status, reason, into, seen } = summary;
  const pr = goal?.progress.handover?.pr;
  const facts = [
    into && status !== 'closed' && html`lands on <code>${into}</code>`,
    goal && pr && pullLink(goal, pr),
    // A closed Goal's stored reason starts with its outcome.
    status === 'closed' && reason?.replace(new RegExp(`^${summary.outcome}(: |$)`), ''),
  ];
  const canPause = !view.readOnly && seen && status === 'active';
  return html`<section class="head" id="${elementId(goal_id, 'head')}">
    <div class="ends"><h2 class="name">${goal_id} ${statusTag(summary)} <span class="soft">${joined(facts)}</span></h2>
    ${canPause && actForm({ act: 'pause', goal: goal_id, seen: seen.status }, html`<button>Pause</button>`)}</div>
    ${objectiveText(summary)}${goal && view.isLive && tabs(view, goal)}</section>`;
}

function budgetForm({ readOnly }: View, { goal_id: goal, status, seen, budget_usd }: GoalSummary) {
  const field = html`<label>Budget $ <input name="usd" inputmode="decimal" autocomplete="off" required placeholder="${budget_usd}"></label>
    <button>Set</button>`;
  return !readOnly && seen && status !== 'closed' && actForm({ act: 'budget', goal, seen: seen.budget }, field);
}

function standingCard(view: View, summary: GoalSummary, goal?: BoardGoal) {
  const { goal_id, status, stopped_at, next_actor: next } = summary;
  const isSaidElsewhere = status === 'closed' || goal?.hand_over || isBeingRun(view.run, goal_id);
  return html`<div class="card" id="${elementId(goal_id, 'standing')}">
    ${goal && html`<div class="meters"><div>${progress(summary)}</div>${hasSpend(summary) && html`<div>${spend(summary)}</div>`}<div>${slots(summary)}</div>${budgetForm(view, summary)}</div>`}
    ${!isSaidElsewhere && html`<p><b>Now:</b> ${stopped_at}</p>${next.kind !== 'none' && html`<p><b>Next:</b> ${next.who} ${command(next.action)}</p>`}`}</div>`;
}

/** `goal` is unset when its records cannot be read. */
export function goalPage(view: View, summary: GoalSummary, goal?: BoardGoal) {
  const top = head(view, summary, goal);
  if (goal && view.route.changes) return html`${top}${changesPage(view, goal)}${lineDialog(view, summary, goal)}`;
  const waits = attention(view, summary.goal_id);
  if (!goal) return html`${top}${waits}${standingCard(view, summary)}`;
  return html`${top}${waits}${goal.hand_over && handOverCard(goal.hand_over, view)}
    ${steerCard(view, summary, goal)}${standingCard(view, summary, goal)}${runSection(view)}
    <div class="columns" id="${elementId(summary.goal_id, 'columns')}">
      <div>${todoList(view, summary, goal)}${requestsCard(view, goal)}${graphCard(goal)}${card('timeline', 'Working and waiting', drawTimeline(goal.timeline))}${turnsCard(view, goal)}</div>
      <div>${acceptanceCard(view, goal)}${outsideCard(view, summary)}${decisions(view, goal)}${agentsCard(view, summary)}
        ${evidenceCard(view, goal)}${notesCard(view, goal.goal.notes)}</div></div>`;
}
