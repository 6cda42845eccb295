/** Keeps the page in step with its route and with the state, and says so when it cannot. */

import { pageOf, parseRoute, type Route, routeHash } from '../route.ts';
import { type BoardSnapshot, snapshotView } from '../view.ts';
import { drawBoard } from '../views/board.ts';
import { when } from '../views/parts.ts';
import { element } from './dom.ts';
import { patch } from './patch.ts';

/** A page in the background still asks, since its title shows how much waits. */
const POLL_MS = { visible: 1500, hidden: 30_000 };
const REQUEST_TIMEOUT_MS = 5000;

const data = document.getElementById('snapshot')?.textContent;
const snapshot: BoardSnapshot | undefined = data ? JSON.parse(data) : undefined;

let shown = { markup: '', page: pageOf({}) };
let heardAt = new Date();
let requests = 0;
let next: number | undefined;

async function markupOf(route: Route): Promise<string> {
  if (snapshot) return drawBoard(snapshotView(snapshot, route)).text;
  const response = await fetch(`/view?${routeHash(route).slice(1)}`).catch(() => {
    throw new Error('The board has stopped, or its run has ended. Start it again with loopx board.');
  });
  if (!response.ok) throw new Error(await response.text());
  return response.text();
}

function showConnection(problem?: string) {
  const banner = element('#lost');
  const words = problem
    ? `This page is out of date. Its last news is from ${when(heardAt.toISOString())}. ${problem}`
    : '';
  if (banner.textContent !== words) banner.textContent = words;
  banner.hidden = !problem;
  document.body.classList.toggle('lost', !!problem);
  document.title = problem ? '(?) loopx board' : (element('#board').dataset.title ?? '');
}

function show(markup: string, route: Route) {
  const page = pageOf(route);
  if (markup !== shown.markup) patch(markup);
  // The first filter that is set on the home page also names its Goal, and is no move to another page.
  if (page !== shown.page && page === routeHash(route)) {
    scrollTo(0, 0);
    element('main').focus({ preventScroll: true });
  }
  shown = { markup, page };
}

/** Shows the route of the address as things stand now. Only the answer to the newest request counts. */
export async function update() {
  const [request, route] = [++requests, parseRoute(location.hash)];
  const ifNewest = (step: () => void) => request === requests && step();
  window.clearTimeout(next);
  const overdue = window.setTimeout(ifNewest, REQUEST_TIMEOUT_MS, () => showConnection('The board does not answer.'));
  try {
    const markup = await markupOf(route);
    heardAt = new Date();
    ifNewest(() => {
      show(markup, route);
      showConnection();
    });
  } catch (error) {
    ifNewest(() => showConnection((error as Error).message));
  }
  window.clearTimeout(overdue);
  if (!snapshot && request === requests) next = window.setTimeout(update, POLL_MS[document.visibilityState]);
}
