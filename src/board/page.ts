import { createHash } from 'node:crypto';
import { plural } from '../core/text.ts';
import type { Ask } from '../core/wait/inbox.ts';
import type { Overview } from '../reports/overview.ts';
import { goalSection } from './goal.ts';
import { html, link, Markup } from './html.ts';
import { age, anchor, tag, when } from './parts.ts';
import { SCRIPT } from './script.ts';
import { STYLE } from './style.ts';

const hashOf = (text: string) => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

/** A second guard behind escaping: the browser runs and loads nothing but this page's own script and style. */
const POLICY = `default-src 'none'; script-src ${hashOf(SCRIPT)}; style-src ${hashOf(STYLE)}; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'`;

function askCard(ask: Ask, now: string) {
  const { delivery, goal_id, todos, blocks } = ask;
  const named = todos
    .slice(0, 5)
    .map((id, index) => html`${index > 0 && ', '}<a href="#${anchor(goal_id, id)}">${id}</a>`);
  return html`<li class="card person wait" id="${anchor(goal_id, ask.kind, ask.id)}">
    <p class="age" title="Since ${when(ask.since)}">${age(ask.since, now)}</p>
    <div><h3>${ask.what}</h3>
    <p>For <b>${ask.who}</b>, in ${goal_id}.
      ${blocks > 0 && html`Holds up ${named}${blocks > named.length && ` and ${blocks - named.length} more`}.`}
      ${delivery?.status === 'delivered' && html`<span class="tag fresh">${link('delivered', delivery.url)}</span>`}
      ${delivery?.status === 'undelivered' && html`${tag('undelivered', 'bad')} <span class="soft">${delivery.error ?? 'Nobody has been told.'}</span>`}</p>
    ${ask.commands.map((line) => html`<code class="command">${line}</code>`)}</div></li>`;
}

/** The whole board as one document that needs no other file. A `live` one keeps asking its server for a newer one. */
export function boardPage({ asks, goals, now, revision, offline }: Overview, { live = false } = {}): string {
  const open = goals.filter(({ status }) => status !== 'closed');
  const shown = open.length ? open : goals.slice(0, 1);
  const others = goals.filter((goal) => !shown.includes(goal));
  return html`<!doctype html>
    <html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${POLICY}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <link rel="icon" href="data:,">
    <title>${asks.length > 0 && `(${asks.length}) `}loopx board</title>
    <style>${new Markup(STYLE)}</style></head>
    <body>${live && html`<p id="lost" class="card bad" role="alert" hidden></p>`}<main>
    <header><h1>loopx board</h1>
    <p class="soft">${live ? 'Live' : 'Snapshot'}${offline && ', as last fetched'}: ${when(now)}, revision <code>${revision.slice(0, 8)}</code></p></header>
    <section id="asks"><h2>${asks.length ? `Waiting for a person: ${asks.length}` : 'Nothing waits for a person'}</h2>
    <ul>${asks.map((ask) => askCard(ask, now))}</ul></section>
    ${goals.length === 0 && html`<p class="card">There is no Goal yet. Start one with <code>loopx goal apply PLAN.yaml</code>.</p>`}
    ${shown.map((goal) => goalSection(goal, now))}
    ${
      others.length > 0 &&
      html`<section><h2>${plural(others.length, 'closed Goal')}</h2><ul class="card rows">
      ${others.map((goal) => html`<li><b>${goal.goal_id}</b> ${tag(goal.outcome ?? 'closed')} ${goal.objective}</li>`)}</ul></section>`
    }
    </main><script>${new Markup(SCRIPT)}</script></body></html>
  `.text;
}
