/** The page of one Goal. */

import type { Wait } from '../../core/wait/waits.ts';
import type { GoalSummary } from '../../reports/overview.ts';
import type { AgentRow } from '../../reports/trouble.ts';
import type { BoardGoal, View } from '../view.ts';
import { evidenceCard } from './evidence.ts';
import { decisions } from './gates.ts';
import { graphCard } from './graph.ts';
import { handOverCard } from './hand-over.ts';
import { html } from './html.ts';
import { actForm, age, ago, card, command, elementId, joined, list, tag, todoLink, when } from './parts.ts';
import { runSection } from './run.ts';
import { hasSpend, progress, slots, spend, statusTag } from './standing.ts';
import { drawTimeline } from './timeline.ts';
import { notesCard } from './todo.ts';
import { pullLink, todoList } from './todos.ts';

const AGENT_TAGS = {
  silent: tag('went silent', 'bad'),
  failing: tag('failing', 'bad'),
  working: tag('working'),
  idle: tag('idle'),
};

function agentsCard(view: View, { goal_id, agents }: GoalSummary) {
  const { now } = view.state;
  const row = ({ id, host_surface, state, heard_at, turn, claims }: AgentRow) => {
    const facts = [
      host_surface,
      turn && turn.kind !== 'todo' && `on the ${turn.kind}`,
      heard_at && html`last heard from ${ago(heard_at, now)}`,
    ];
    const held = claims.map(
      ({ todo, title, since, expires_at }) => html`<p>${todoLink(goal_id, todo, title)}
        <span class="soft">for ${age(since, now)}; the lease ${expires_at > now ? 'ends' : 'ended'} ${when(expires_at)}</span></p>`,
    );
    return html`<li id="${elementId(goal_id, 'agent', id)}"><p><b>${id}</b> ${AGENT_TAGS[state]} <span class="soft">${joined(facts)}</span></p>${held}</li>`;
  };
  const rows = list(view, { name: 'agents', items: agents, first: 8, row });
  return card('agents', 'Agents', agents.length ? rows : html`<p class="soft">No agent has joined yet.</p>`);
}

function outsideCard(view: View, { goal_id, waiting_on }: GoalSummary) {
  const items = waiting_on.filter(({ delivery, kind }) => !delivery && kind !== 'gate' && kind !== 'agent');
  const row = ({ kind, id, what, since }: Wait) =>
    html`<li id="${elementId(goal_id, 'outside', kind, id, what)}">${what} <span class="soft">for ${age(since, view.state.now)}</span></li>`;
  return (
    items.length > 0 && card('outside', 'Waiting on the outside', list(view, { name: 'outside', items, first: 8, row }))
  );
}

function acceptanceCard({ state }: View, { goal: { acceptance, audit } }: BoardGoal) {
  const findings = audit?.findings ?? [];
  const untried = acceptance.filter(({ text }) => !findings.some(({ item }) => item === text));
  const content = html`<ul class="rows">
    ${findings.toSorted((a, b) => Number(a.met) - Number(b.met)).map(({ item, met, saw }) => html`<li><p>${met ? tag('met', 'good') : tag(met === false ? 'not met' : 'no verdict', 'bad')} <span class="text">${item}</span></p><p class="text quote">${saw}</p></li>`)}
    ${untried.map(({ text, check }) => html`<li><span class="text">${text}</span> ${check && html`<span class="soft">by the check "${check}"</span>`}</li>`)}</ul>
    ${audit && html`<p class="soft">The findings are a model's own report: ${audit.by}, ${ago(audit.at, state.now)}.</p>`}`;
  return acceptance.length + findings.length > 0 && card('acceptance', 'Acceptance', content);
}

function controls({ readOnly }: View, { goal_id: goal, status, seen, budget_usd }: GoalSummary) {
  if (readOnly || !seen || status === 'closed') return undefined;
  const budget = html`<label>Budget $ <input name="usd" type="number" min="0.01" step="0.01" required placeholder="${budget_usd}"></label>
    <button>Set</button>`;
  return html`<div class="controls">${actForm({ act: 'budget', goal, seen: seen.budget }, budget)}
    ${status === 'active' && actForm({ act: 'pause', goal, seen: seen.status }, html`<button>Pause</button>`)}</div>`;
}

function head(view: View, summary: GoalSummary, goal?: BoardGoal) {
  const { goal_id, objective, status, reason, stopped_at, next_actor: next, into } = summary;
  const pr = goal?.progress.handover?.pr;
  const facts = [
    into && html`lands on <code>${into}</code>`,
    goal && pr && pullLink(goal, pr),
    status === 'closed' && reason,
  ];
  const isRunHere = view.run?.goals.some((each) => each.goal_id === goal_id);
  return html`<section class="card head" id="${elementId(goal_id, 'head')}">
    <div class="ends"><h2 class="name">${goal_id} ${statusTag(summary)} <span class="soft">${joined(facts)}</span></h2>${controls(view, summary)}</div>
    <p class="text objective">${objective}</p>
    ${goal && html`<div class="meters"><div>${progress(summary)}</div>${hasSpend(summary) && html`<div>${spend(summary)}</div>`}<div>${slots(summary)}</div></div>`}
    ${status !== 'closed' && !isRunHere && html`<p><b>Now:</b> ${stopped_at}</p>${next.kind !== 'none' && html`<p><b>Next:</b> ${next.who} ${command(next.action)}</p>`}`}</section>`;
}

/** `goal` is unset when its records cannot be read. */
export function goalPage(view: View, summary: GoalSummary, goal?: BoardGoal) {
  if (!goal) return head(view, summary);
  return html`${head(view, summary, goal)}${goal.hand_over && handOverCard(goal.hand_over)}${runSection(view)}
    <div class="columns" id="${elementId(summary.goal_id, 'columns')}">
      <div>${todoList(view, summary, goal)}${graphCard(goal)}${card('timeline', 'Working and waiting', drawTimeline(goal.timeline))}</div>
      <div>${agentsCard(view, summary)}${outsideCard(view, summary)}${evidenceCard(view, goal)}${decisions(view, goal)}
        ${acceptanceCard(view, goal)}${notesCard(view, goal.goal.notes)}</div></div>`;
}
