import { msBetween, span } from '../core/time.ts';
import type { GoalDetail } from '../reports/overview.ts';
import { html, link } from './html.ts';

export type BoardTodo = GoalDetail['todos'][number];

/** Ids hold no underscore, so no two records share an element id. */
export const anchor = (...ids: string[]) => `at_${ids.join('_')}`;

export const when = (time: string) => `${time.slice(0, 16).replace('T', ' ')} UTC`;

/** To the minute, so that a page at rest stays the same from one poll to the next. */
export const length = (ms: number) => (ms < 60_000 ? '<1m' : span(ms));

export const age = (since: string, now: string) => length(msBetween(since, now));

export const tag = (word: string, tone = word) => html`<span class="tag ${tone}">${word.replace('_', ' ')}</span>`;

/** Work that a Gate blocks takes the colour of waiting for a person. */
export const toneOf = (todo: BoardTodo) => (todo.gates.length ? 'person' : todo.state);

export const evidenceLine = ({ tier, result, summary, url, fresh, commit }: BoardTodo['evidence'][number]) =>
  html`${fresh !== undefined && tag(fresh ? 'fresh' : 'stale')} ${result === 'failed' && tag('failed', 'bad')}
    ${link(summary, url)} <span class="soft">${tier}${commit && html`, at <code>${commit.slice(0, 8)}</code>`}</span>`;
