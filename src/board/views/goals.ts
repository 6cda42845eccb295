/** The overview: one row for each Goal, those that need a person first. */

import { clip } from '../../core/text.ts';
import type { GoalSummary } from '../../reports/overview.ts';
import type { View } from '../view.ts';
import { html } from './html.ts';
import { count, elementId, goalLink, list, matchingSearch, searchBox, tag } from './parts.ts';
import { runSection } from './run.ts';
import { hasSpend, progress, spend, statusTag } from './standing.ts';

function countByGoal(items: { goal_id: string }[]) {
  const counts = new Map<string, number>();
  for (const { goal_id } of items) counts.set(goal_id, (counts.get(goal_id) ?? 0) + 1);
  return ({ goal_id }: GoalSummary) => counts.get(goal_id) ?? 0;
}

export function goalsPage(view: View) {
  const { goals, troubles, asks } = view.state;
  if (goals.length === 0)
    return html`<p class="card">There is no Goal yet. Start one with <code>loopx run "WHAT TO ACHIEVE"</code>.</p>`;
  const [troublesIn, asksIn] = [countByGoal(troubles), countByGoal(asks)];
  const workingIn = ({ agents }: GoalSummary) => agents.filter(({ state }) => state === 'working').length;
  const rank = (goal: GoalSummary) =>
    [troublesIn(goal), asksIn(goal), workingIn(goal), goal.status !== 'closed', true].findIndex(Boolean);
  const items = matchingSearch(view, goals, (goal) => [goal.goal_id, goal.objective, goal.status, goal.outcome]);
  const row = (goal: GoalSummary) => html`<li class="goal" id="${elementId(goal.goal_id, 'row')}"><div>
    <p><b>${goalLink(goal.goal_id)}</b> ${statusTag(goal)}
      ${troublesIn(goal) > 0 && tag(`trouble ${troublesIn(goal)}`, 'bad')}
      ${asksIn(goal) > 0 && tag(`for a person ${asksIn(goal)}`, 'person')}
      ${goal.limits.length > 0 && tag('at a usage limit', 'outside')}
      ${workingIn(goal) > 0 && tag(`at work ${workingIn(goal)}`, 'busy')}</p>
    <p class="soft">${clip(goal.objective ?? goal.stopped_at, 160)}</p></div>
    <div class="soft">${goal.seen && progress(goal)}${hasSpend(goal) && spend(goal)}</div></li>`;
  return html`${runSection(view)}<section id="goals"><h2>Goals <span class="soft">${count(goals.length)}</span></h2><div class="card">
    ${searchBox(view, 'Search the Goals')}
    ${view.route.find && html`<p class="soft" role="status">${count(items.length)} of ${count(goals.length)} match.</p>`}
    ${list(view, { name: 'goals', items: items.toSorted((a, b) => rank(a) - rank(b)), first: 50, row })}</div></section>`;
}
