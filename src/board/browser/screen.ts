/** Keeps the page in step with its route and with the state, and says so when it cannot. */

import { parseRoute, type Route, routeQuery } from '../route.ts';
import { type BoardSnapshot, snapshotView } from '../view.ts';
import { drawBoard } from '../views/board.ts';
import { awaitEnding, data, lastWord, NoBoard, textOf } from './connection.ts';
import { loadRest, placeIn, showPicked } from './diff.ts';
import { element, elements, inLocalTime, shownPage } from './dom.ts';
import { restoreDrafts } from './drafts.ts';
import { followLog } from './log.ts';
import { forgetGoodNews, sayAt } from './messages.ts';
import { notingMoves } from './moves.ts';
import { patch } from './patch.ts';
import { markChanges } from './reading.ts';

/** A page in the background still asks, since its title shows how much waits. */
const POLL_MS = { visible: 1500, hidden: 30_000 };
const REQUEST_TIMEOUT_MS = 5000;

const ENDED = 'The Goal is closed, and the board has stopped. To read more of its diffs and logs, run loopx board.';

let shownMarkup = '';
let heardAt = new Date();
let lastLoss: NoBoard | undefined;
let requests = 0;
let next: number | undefined;
/** The reader has followed a link, or gone back, and that page has not been shown yet. */
let isArriving = true;
/** What an act leaves to be done once its result is on the page. */
const afterActs: (() => void)[] = [];

/** How far the reader had scrolled each page that they have left. */
const scrolled = new Map<string, number>();
history.scrollRestoration = 'manual';

const drawn = (snapshot: BoardSnapshot, route: Route) => drawBoard(snapshotView(snapshot, route)).text;

/** Where to scroll is no business of the board's. */
async function look({
  file: _file,
  line: _line,
  at: _at,
  ...route
}: Route): Promise<{ markup?: string; problem?: Error }> {
  if (data.snapshot) return { markup: drawn(data.snapshot, route) };
  try {
    const markup = await textOf(`/view?${routeQuery(route)}`);
    heardAt = new Date();
    void awaitEnding(() => update());
    return { markup };
  } catch (error) {
    const ending = lastWord();
    if (ending) heardAt = new Date(ending.state.now);
    return { markup: ending && drawn(ending, route), problem: error as Error };
  }
}

/** A form that could not be sent must not go on saying that the board has stopped. */
function takeBackProblem({ message }: Error) {
  for (const form of elements<HTMLFormElement>('form.act'))
    if (element('.said', form).textContent?.endsWith(message))
      sayAt(form, 'person', 'Nothing was written, since the board had stopped. It is back, so you can send this now.');
}

function showConnection(problem?: Error) {
  if (!problem && lastLoss) takeBackProblem(lastLoss);
  if (!problem || problem instanceof NoBoard) lastLoss = problem;
  const [banner, { title = '', closed }] = [element('#lost'), element('#board').dataset];
  // Nothing more happens to a closed Goal, so its page is not out of date.
  const hasEnded = problem instanceof NoBoard && !problem.isStranger && closed !== undefined;
  const outOfDate = `This page is out of date. Its last news is from ${inLocalTime(heardAt)}. ${problem?.message}`;
  const words = hasEnded ? ENDED : problem ? outOfDate : '';
  document.title = problem && !hasEnded ? '(?) loopx board' : title;
  if (banner.textContent === words) return;
  notingMoves(() => {
    Object.assign(banner, { textContent: words, hidden: !problem, className: hasEnded ? 'banner ended' : 'banner' });
    document.body.classList.toggle('lost', !!problem);
  });
}

/** Scrolls to what the route names, or else to where the reader had left this page. */
async function arrive(route: Route, isOtherPage: boolean) {
  const [page, top] = [shownPage(), scrolled.get(shownPage())];
  if (isOtherPage) {
    forgetGoodNews();
    scrollTo(0, top ?? 0);
    element('main').focus({ preventScroll: true });
  }
  const place = route.at ? document.getElementById(route.at) : await placeIn(route);
  const go = () =>
    place ? place.scrollIntoView({ block: route.line ? 'center' : 'start' }) : isOtherPage && scrollTo(0, top ?? 0);
  go();
  if (route.line) place?.classList.add('is-target');
  // Going back must not jump there again, and a second click on the same link must.
  const { file: _file, line: _line, at: _at, ...rest } = route;
  if (place) history.replaceState(null, '', `#${routeQuery(rest)}`);
  const reached = scrollY;
  await loadRest();
  if (page === shownPage() && scrollY === reached && (place || top)) go();
}

function show(markup: string, route: Route) {
  const [left, top, wasAskedFor] = [shownPage(), scrollY, isArriving];
  isArriving = false;
  const change = () => {
    if (markup !== shownMarkup) patch(markup);
    shownMarkup = markup;
    restoreDrafts();
    for (const step of afterActs.splice(0)) step();
    markChanges();
    showPicked();
    if (left !== shownPage()) scrolled.set(left, top);
    void (wasAskedFor ? arrive(route, left !== shownPage()) : loadRest());
  };
  notingMoves(change, { wasAskedFor });
  followLog();
}

/** Shows the route of the address as things stand now. Only the answer to the newest request counts. */
export async function update({ hasMoved = false, afterAct }: { hasMoved?: boolean; afterAct?: () => void } = {}) {
  const [request, route] = [++requests, parseRoute(location.hash)];
  isArriving ||= hasMoved;
  if (afterAct) afterActs.push(afterAct);
  window.clearTimeout(next);
  const warn = () => request === requests && showConnection(new Error('The board does not answer.'));
  const overdue = window.setTimeout(warn, REQUEST_TIMEOUT_MS);
  const { markup, problem } = await look(route);
  window.clearTimeout(overdue);
  if (request !== requests) return;
  if (!data.snapshot) next = window.setTimeout(update, POLL_MS[document.visibilityState]);
  if (markup) show(markup, route);
  showConnection(problem);
}
