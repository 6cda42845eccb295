import { dollars } from '../../core/limits/usage.ts';
import { msBetween, span } from '../../core/time.ts';
import type { JobView } from '../../engine/supervisor/options.ts';
import { routeHash } from '../route.ts';
import type { View } from '../view.ts';
import { html } from './html.ts';
import { elementId, goalLink, joined, tag, todoLink } from './parts.ts';

const WORK = { todo: 'Working', replan: 'Planning', audit: 'Auditing' };
const STAGES = { checks: 'being checked', review: 'under review' };

/** A job has a name only during a turn: that of its agent, as everywhere else. */
function jobCard({ state }: View, now: string, { number, turn }: JobView) {
  const id = elementId('job', String(number));
  if (!turn) return html`<li class="card job" id="${id}"><p>${tag('idle')}</p></li>`;
  const { goal_id, agent, todo, title, kind, stage, started_at, cost_usd, line } = turn;
  const facts = [span(msBetween(started_at, now)), cost_usd === undefined ? 'cost unknown' : dollars(cost_usd)];
  const doing = stage ? tag(STAGES[stage], 'outside') : tag(WORK[kind].toLowerCase(), 'busy');
  return html`<li class="card job" id="${id}"><p class="ends"><span><b>${agent}</b> ${doing}</span>
    <span class="soft figures">${joined(facts)}</span></p>
    <p class="title">${todo ? todoLink(goal_id, todo, title ?? todo) : `${WORK[kind]} the Goal`}${state.goals.length > 1 && html` <span class="soft">in ${goalLink(goal_id)}</span>`}</p>
    <p class="last-line">${line ?? 'No output yet.'}</p>
    <p class="soft"><a href="${routeHash({ goal: goal_id, log: turn.id })}">Follow its log</a></p></li>`;
}

/** The jobs of the `loopx run` that serves this board, and what it is landing. */
export function runSection(view: View) {
  const { run, state } = view;
  if (!run) return undefined;
  const busy = run.jobs.filter(({ turn }) => turn).length;
  const isLimited = busy < run.jobs.length && state.goals.some(({ limits }) => limits.length > 0);
  const why = isLimited && ', while a usage limit holds';
  const jobs = html`<h2>Jobs <span class="soft">${busy} of ${run.jobs.length} at work${why}</span></h2>
    <ul class="jobs">${run.jobs.map((job) => jobCard(view, run.now, job))}</ul>`;
  return html`<section id="run">${busy > 0 ? jobs : html`<p class="calm">A run is up, and no job is at work${why}.</p>`}
    ${run.landing.map(({ goal_id, what }) => html`<p class="card outside" id="${elementId(goal_id, 'landing')}">${tag('landing', 'outside')} The checks are running on ${what}${state.goals.length > 1 && html`, in ${goalLink(goal_id)}`}.</p>`)}</section>`;
}
