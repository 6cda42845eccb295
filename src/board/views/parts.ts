import { msBetween, span, toMinute } from '../../core/time.ts';
import { type Route, routeHash } from '../route.ts';
import type { View } from '../view.ts';
import { type HtmlPart, html, type Markup } from './html.ts';

/** An element keeps its id from one update to the next, and with it the reader's selection, focus and typing. */
export const elementId = (...ids: string[]) =>
  `at_${ids.map((id) => id.replace(/[^a-z\d-]/gi, (sign) => `%${sign.charCodeAt(0)}`)).join('_')}`;

export const when = (time: string) => `${toMinute(time)} UTC`;

/** To the minute, so that a page at rest stays the same from one update to the next. */
export const duration = (ms: number) => (ms < 60_000 ? '<1m' : span(ms));

export const age = (since: string, now: string) => duration(msBetween(since, now));

export const ago = (time: string, now: string) =>
  html`<time datetime="${time}" title="${when(time)}">${age(time, now)} ago</time>`;

export const count = (number: number) => number.toLocaleString('en');

export const tag = (words: string, tone = words) => html`<span class="tag ${tone}">${words}</span>`;

export const stateInWords = (state: string) => state.replace('_', ' ');

export const command = (line: string) => html`<code class="command">${line}</code>`;

export const goalLink = (goal: string) => html`<a href="${routeHash({ goal })}">${goal}</a>`;

export const todoLink = (goal: string, todo: string, text = todo) =>
  html`<a href="${routeHash({ goal, todo })}">${text}</a>`;

export const joined = (parts: HtmlPart[], separator = ' · ') =>
  parts.filter(Boolean).map((part, index) => html`${index > 0 && separator}${part}`);

/** The address of the same page with some settings changed. It names its Goal, so that a new Goal cannot move it. */
export const addressWith = ({ route, goal }: View, settings: Route) =>
  routeHash({ goal: goal?.goal.id, ...route, ...settings });

export const card = (name: string, title: HtmlPart, content: HtmlPart) =>
  html`<section class="card" id="${name}"><h3>${title}</h3>${content}</section>`;

const MORE_ROWS = 100;

interface List<Item> {
  name: string;
  items: Item[];
  /** How many rows it has until the reader asks for more. */
  first: number;
  /** Gives an `li`. */
  row(item: Item): Markup;
  style?: string;
}

/** A list that starts short, says how much it leaves out, and links to the rest. */
export function list<Item>(view: View, { name, items, first, row, style = 'rows' }: List<Item>) {
  const shown = items.slice(0, Math.max(Number(view.route[`show_${name}`]) || 0, first));
  const rest = items.length - shown.length;
  const more = addressWith(view, { [`show_${name}`]: String(shown.length + MORE_ROWS) });
  return html`<ul class="${style}" id="list_${name}">${shown.map(row)}</ul>
    ${rest > 0 && html`<p class="more" id="more_${name}"><a href="${more}">Show ${rest > MORE_ROWS ? `${MORE_ROWS} more of ${count(rest)}` : `${rest} more`}</a></p>`}`;
}

export const searchBox = ({ route }: View, label: string) =>
  html`<input type="search" id="find" aria-label="${label}" placeholder="${label} (press /)" value="${route.find}" autocomplete="off">`;

/** The items whose text has every word that the reader has typed. */
export function matchingSearch<Item>({ route }: View, items: Item[], textOf: (item: Item) => unknown[]): Item[] {
  const words = route.find?.toLowerCase().match(/\S+/g);
  if (!words) return items;
  return items.filter((item) => {
    const text = textOf(item).join(' ').toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

/** A form that sends one act. `seen` is the version of the record that it shows. */
export const actForm = (fields: { act: string; goal?: string; id?: string; seen: string }, content: HtmlPart) =>
  html`<form class="act" id="${elementId('form', fields.act, fields.goal ?? '', fields.id ?? '')}">
    ${Object.entries(fields).map(([name, value]) => html`<input type="hidden" name="${name}" value="${value}">`)}${content}</form>`;
