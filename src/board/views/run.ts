import { dollars } from '../../core/limits/usage.ts';
import { msBetween, span } from '../../core/time.ts';
import type { BoardRun, View } from '../view.ts';
import { html } from './html.ts';
import { command, elementId, goalLink, joined, tag, todoLink } from './parts.ts';

const WORK = { todo: 'Working', replan: 'Planning', audit: 'Auditing' };

function jobCard({ state }: View, { now }: BoardRun, { number, turn, log_end }: BoardRun['jobs'][number]) {
  const id = elementId('job', String(number));
  if (!turn) return html`<li class="card job" id="${id}"><p><b>Job ${number}</b> ${tag('idle')}</p></li>`;
  const { goal_id, todo, title, kind, started_at, cost_usd, line, log } = turn;
  const facts = [span(msBetween(started_at, now)), cost_usd === undefined ? 'cost unknown' : dollars(cost_usd)];
  return html`<li class="card job" id="${id}"><p class="ends"><span><b>Job ${number}</b> ${tag(WORK[kind].toLowerCase(), 'busy')}</span>
    <span class="soft figures">${joined(facts)}</span></p>
    <p class="title">${todo ? todoLink(goal_id, todo, title ?? todo) : `${WORK[kind]} the Goal`}${state.goals.length > 1 && html` <span class="soft">in ${goalLink(goal_id)}</span>`}</p>
    <p class="last-line">${line ?? 'No output yet.'}</p>
    <details id="${id}_log"><summary>Live log</summary>
    <pre class="log" id="${id}_text" tabindex="0" role="log" aria-live="off" aria-label="The log of job ${number}">${log_end}</pre>
    <p class="soft">This is its end. The whole log is ${command(log)}</p></details></li>`;
}

/** The jobs of the `loopx run` that serves this board, and what it is landing. */
export function runSection(view: View) {
  const { run } = view;
  if (!run) return undefined;
  const busy = run.jobs.filter(({ turn }) => turn).length;
  return html`<section id="run"><h2>Jobs <span class="soft">${busy} of ${run.jobs.length} at work</span></h2>
    <ul class="jobs">${run.jobs.map((job) => jobCard(view, run, job))}</ul>
    ${run.landing.map(({ goal_id, what }) => html`<p class="card outside" id="${elementId(goal_id, 'landing')}">${tag('landing', 'outside')} The checks are running on ${what}${view.state.goals.length > 1 && html`, in ${goalLink(goal_id)}`}.</p>`)}</section>`;
}
