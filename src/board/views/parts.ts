import { msBetween, span, toMinute } from '../../core/time.ts';
import { type Route, routeHash } from '../route.ts';
import type { View } from '../view.ts';
import { type HtmlPart, html, type Markup } from './html.ts';

/** An element keeps its id from one update to the next, and with it the reader's selection, focus and typing. */
export const elementId = (...ids: string[]) =>
  `at_${ids.map((id) => id.replace(/[^a-z\d-]/gi, (sign) => `%${sign.charCodeAt(0)}`)).join('_')}`;

export const when = (time: string) => `${toMinute(time)} UTC`;

/** The page's script puts the reader's own time in its place. */
export const localTime = (time: string) => html`<time datetime="${time}" data-local>${when(time)}</time>`;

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

export const linesChanged = ({ added, removed }: { added: number; removed: number }) =>
  html`<span class="size"><span class="added">+${count(added)}</span> <span class="removed">−${count(removed)}</span></span>`;

/** Nothing, for a log that this machine does not have. */
export const logLink = ({ goal, logs }: View, log: string | undefined, text: string) =>
  !!log && !!logs?.has(log) && html`<a href="${routeHash({ goal: goal?.goal.id, log })}">${text}</a>`;

/** For loopx's own words about code, which has backticks around it. */
export const withCode = (text: string) =>
  text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));

export const bullets = (items: HtmlPart[]) =>
  html`<ul class="bullets">${items.map((item) => html`<li class="text">${item}</li>`)}</ul>`;

export const joined = (parts: HtmlPart[], separator = ' · ') =>
  parts.filter(Boolean).map((part, index) => html`${index > 0 && separator}${part}`);

/** The address of the same page with some settings changed. It names its Goal, so that a new Goal cannot move it. */
export const addressWith = ({ route, goal }: View, settings: Route) =>
  routeHash({ goal: goal?.goal.id, ...route, at: undefined, ...settings });

export const card = (name: string, title: HtmlPart, content: HtmlPart, tone = '') =>
  html`<section class="card ${tone}" id="${name}"><h3>${title}</h3>${content}</section>`;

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

/** How many rows a list has now. */
export const rowsOf = ({ route }: View, name: string, first: number) =>
  Math.max(Number(route[`show_${name}`]) || 0, first);

export function moreLink(view: View, name: string, shown: number, all: number) {
  const [rest, more] = [all - shown, addressWith(view, { [`show_${name}`]: String(shown + MORE_ROWS) })];
  const words = rest > MORE_ROWS ? `${MORE_ROWS} more of ${count(rest)}` : `${rest} more`;
  return rest > 0 && html`<p class="more"><a href="${more}">Show ${words}</a></p>`;
}

/** A list that starts short, says how much it leaves out, and links to the rest. */
export function list<Item>(view: View, { name, items, first, row, style = 'rows' }: List<Item>) {
  const shown = items.slice(0, rowsOf(view, name, first));
  return html`<ul class="${style}" id="list_${name}">${shown.map(row)}</ul>${moreLink(view, name, shown.length, items.length)}`;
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

export interface ActFields {
  act: string;
  goal?: string;
  id?: string;
  /** The version of the record that the form shows. */
  seen: string;
}

/** A form that sends one act. The page's script says in its last element what became of that. */
export const actForm = (fields: ActFields, content: HtmlPart, place = '') =>
  html`<form class="act" id="${elementId('form', fields.act, fields.goal ?? '', fields.id ?? '', place)}">
    ${Object.entries(fields).map(([name, value]) => html`<input type="hidden" name="${name}" value="${value}">`)}${content}
    <div class="said" role="status" data-fixed></div></form>`;
