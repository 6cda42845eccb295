import { msBetween } from '../../core/time.ts';
import { type Span, type Timeline, USES, type Use, useInWords } from '../../reports/timeline.ts';
import { html } from './html.ts';
import { duration, localTime, when } from './parts.ts';

/** A row for each agent and for each kind of wait, on one time axis. */
export function drawTimeline({ from, to, spans, seconds }: Timeline) {
  const total = Math.max(msBetween(from, to), 1000);
  const percent = (ms: number) => (100 * ms) / total;
  const rows = new Map<string, Span[]>();
  for (const span of spans) {
    const name = span.use === 'working' ? span.who : useInWords(span.use, [span]);
    rows.get(name)?.push(span) ?? rows.set(name, [span]);
  }
  const bar = (span: Span) => {
    const ms = msBetween(span.from, span.to);
    const [x, width] = [Math.min(percent(msBetween(from, span.from)), 99.6), Math.max(percent(ms), 0.4)];
    return html`<rect class="${span.use}" x="${x.toFixed(1)}%" width="${width.toFixed(1)}%" height="100%"><title>${span.what}: ${duration(ms)}, from ${when(span.from)}</title></rect>`;
  };
  const totals = (Object.keys(USES) as Use[]).filter((use) => seconds[use] > 0);
  return html`<p>${totals.map((use) => html`<span class="tag ${use}">${useInWords(use, spans)}: ${duration(seconds[use] * 1000)}</span> `)}</p>
    ${[...rows].map(([name, own]) => html`<div class="agent"><span>${name}</span><svg aria-hidden="true">${own.map(bar)}</svg></div>`)}
    <div class="agent soft"><span></span><p class="ends">${localTime(from)}${localTime(to)}</p></div>`;
}
