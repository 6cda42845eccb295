import { createHash } from 'node:crypto';
import { SCRIPT, STYLE } from '../generated/board-assets.ts';
import type { BoardSnapshot, Serving, View } from './view.ts';
import { drawBoard, titleOf } from './views/board.ts';
import { html, Markup } from './views/html.ts';

const hashOf = (text: string) => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

/** A second guard behind escaping: the browser runs and loads nothing but this page's own script and style. */
const POLICY = `default-src 'none'; script-src ${hashOf(SCRIPT)}; style-src ${hashOf(STYLE)}; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'`;

const DIALOGS = html`<dialog id="key" class="modal" aria-labelledby="key-title"><form>
  <h2 id="key-title">Enter the board's key</h2>
  <p>It is on the terminal where you started the board. This page forgets it when you reload or close it.</p>
  <p class="refusal" role="alert"></p>
  <label>Key <input type="password" autocomplete="off" required placeholder="XXXX-XXXX-XXXX-XXXX"></label>
  <p class="buttons"><button class="primary">Go on</button> <button type="button">Cancel</button></p></form></dialog>
  <dialog id="effects" class="modal" aria-labelledby="effects-title"><form>
  <h2 id="effects-title">This correction does more</h2><ul class="bullets"></ul>
  <p class="buttons"><button class="primary">Correct it</button> <button type="button" autofocus>Cancel</button></p></form></dialog>`;

/** What the page's script starts from. With a `snapshot`, it needs no server. */
export type PageData = { snapshot: BoardSnapshot; serving?: undefined } | { serving: Serving; snapshot?: undefined };

/** With no "<" in it, no text of a user can end the script element. */
const dataScript = (data: PageData) =>
  html`<script type="application/json" id="data">${new Markup(JSON.stringify(data).replaceAll('<', '\\u003c'))}</script>`;

/** The board as one document that needs no other file. */
export const documentOf = (view: View, data: PageData): string =>
  html`<!doctype html>
    <html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${POLICY}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <link rel="icon" href="data:,">
    <title>${titleOf(view)}</title>
    <style>${new Markup(STYLE)}</style></head>
    <body>${drawBoard(view)}${view.isLive && DIALOGS}${dataScript(data)}
    <script>${new Markup(SCRIPT)}</script></body></html>
  `.text;
