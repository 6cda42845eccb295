/** How far a Goal has come, and what it has spent. */

import type { TodoState } from '../../core/frontier.ts';
import { describeUsage, dollars } from '../../core/limits/usage.ts';
import type { GoalSummary } from '../../reports/overview.ts';
import { html } from './html.ts';
import { count, tag } from './parts.ts';

/** Dropped and superseded Todos are no part of the work. */
const COUNTED: TodoState[] = ['done', 'in_review', 'claimed', 'ready', 'blocked', 'deferred'];

export const statusTag = ({ status, outcome }: GoalSummary) =>
  status === 'blocked_health' ? tag('broken', 'bad') : tag(outcome ?? status);

const bar = (tone: string, share: number) =>
  html`<svg class="bar" aria-hidden="true"><rect class="${tone}" width="${(100 * share).toFixed(2)}%" height="100%"/></svg>`;

export function progress({ counts }: GoalSummary) {
  const total = COUNTED.reduce((sum, state) => sum + (counts[state] ?? 0), 0);
  return html`<p><b>${count(counts.done ?? 0)} of ${count(total)}</b> Todos done</p>
    ${bar('done', (counts.done ?? 0) / (total || 1))}`;
}

export const hasSpend = ({ usage, budget_usd }: GoalSummary) => !!usage || budget_usd !== undefined;

export function spend({ usage, cost_usd = 0, budget_usd, ceiling_usd, status }: GoalSummary) {
  const share = budget_usd === undefined ? undefined : Math.min(1, cost_usd / (budget_usd || 1));
  return html`<p><b>Spent</b> ${describeUsage(usage, budget_usd)}</p>
    ${share !== undefined && bar(share >= 1 ? 'bad' : share >= 0.8 ? 'person' : 'busy', share)}
    ${status !== 'closed' && budget_usd === undefined && ceiling_usd !== undefined && html`<p class="soft">With no budget, you are asked at ${dollars(ceiling_usd)}.</p>`}`;
}

export function slots({ quota }: GoalSummary) {
  if (!quota) return undefined;
  const share = Math.min(1, quota.spent / (quota.slots || 1));
  return html`<p><b>${count(quota.spent)} of ${count(quota.slots)}</b> turns of the quota in ${quota.window}</p>
    ${bar(share >= 1 ? 'bad' : 'busy', share)}<p class="soft">Only a turn that makes progress counts.</p>`;
}
