/** The forms with which a person changes a Goal's course, and what became of their requests. */

import type { SteeringRequest } from '../../core/model.ts';
import { outcomeInWords } from '../../core/steering/words.ts';
import { plural } from '../../core/text.ts';
import type { GoalSummary } from '../../reports/overview.ts';
import { type BoardGoal, canSteer, type View } from '../view.ts';
import { html, link } from './html.ts';
import { actForm, ago, bullets, card, command, elementId, list, stateInWords, tag, todoLink } from './parts.ts';

function alsoDoes({ settled_by_steering: kinds }: GoalSummary, { hand_over }: BoardGoal): string | undefined {
  if (kinds.includes('plan'))
    return 'This also answers the question about the plan: it is changed, and then it starts.';
  if (kinds.length) return 'This also withdraws the open question about what comes next.';
  return hand_over?.next?.merges ? 'This withdraws the call to merge until the work is audited again.' : undefined;
}

const fieldsOf = ({ goal_id, seen }: GoalSummary) => ({ act: 'steer', goal: goal_id, seen: seen?.steering ?? '' });

export function steerCard(view: View, summary: GoalSummary, goal: BoardGoal) {
  if (summary.status === 'closed') return undefined;
  const form = actForm(
    fieldsOf(summary),
    html`<div class="compose"><textarea name="words" rows="1" required aria-label="What you want" placeholder="Say what you want changed"></textarea>
    <button>Steer</button></div><p class="soft">A planner reads it, and changes the Todos. ${alsoDoes(summary, goal)}</p>`,
  );
  const typed = html`<p>${command(`loopx steer "WHAT YOU WANT" --goal-id ${summary.goal_id}`)}</p>`;
  return card('steer', 'Steer', canSteer(view) ? form : typed);
}

/** The page's script opens it when a line is picked, and names that line in it. */
export function lineDialog(view: View, summary: GoalSummary, goal: BoardGoal) {
  const content = html`<div class="picked" data-fixed><h3>Steer about <span></span></h3><pre></pre></div>
    <textarea name="words" rows="2" required aria-label="What you want at this line" placeholder="Say what you want changed here"></textarea>
    <p class="buttons"><button class="primary">Steer</button><button type="reset">Discard</button>
    <span class="soft">${alsoDoes(summary, goal)}</span></p>`;
  return (
    canSteer(view) &&
    html`<dialog id="line" aria-label="Steer about a line">${actForm(fieldsOf(summary), content, 'line')}</dialog>`
  );
}

/** It names all that would go before it offers the button. */
export function takeOut({ code }: View, { goal, progress }: BoardGoal, id: string) {
  if (progress.reverting?.includes(id)) return html`<p>${tag('being taken out', 'person')}</p>`;
  const { removal, diffs = [] } = code?.todos.get(id) ?? {};
  if (!removal) return undefined;
  const [, ...dependents] = removal.todos;
  const hasCode = diffs.length > 0 || removal.todos.some(({ status }) => status === 'done');
  const names = dependents.map(
    (each) => html`${todoLink(goal.id, each.id, each.title)} (${stateInWords(each.status)})`,
  );
  const form = actForm(
    { act: 'revert', goal: goal.id, id, seen: removal.seen },
    html`<textarea name="reason" rows="1" aria-label="Why it goes" placeholder="Why, if you want to say"></textarea>
    <p class="buttons"><button class="reject">Take out ${dependents.length ? `these ${removal.todos.length} Todos` : 'this Todo'}</button></p>`,
  );
  return html`<details class="take-out" id="${elementId(goal.id, 'take-out', id)}"><summary>Take this Todo out…</summary>
    <div class="wording"><p>It is dropped${hasCode ? html`, and a run takes its code out of <code>${goal.into}</code> with a new commit` : ''}.
    ${dependents.length ? html`<b>That also takes out the ${plural(dependents.length, 'Todo')} built on it:</b>` : 'No other Todo builds on it.'}</p>
    ${dependents.length > 0 && bullets(names)}</div>${form}</details>`;
}

/** Newest first. */
export function requestsCard(view: View, { goal }: BoardGoal) {
  const row = (request: SteeringRequest) =>
    html`<li id="${elementId(goal.id, 'request', request.id)}"><p class="text">${request.text}</p>
      <p class="soft">${!request.answer && tag('open', 'busy')} ${link(request.by, request.url)}, ${ago(request.at, view.state.now)}. ${outcomeInWords(request)}</p></li>`;
  const items = goal.requests?.toReversed() ?? [];
  return items.length > 0 && card('requests', 'Requests', list(view, { name: 'requests', items, first: 5, row }));
}
