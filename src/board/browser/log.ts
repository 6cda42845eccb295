/** Follows the log on a page. Lines are only ever added, so the reader's place and selection stay. */

import { oneAtATime } from '../../system/one-at-a-time.ts';
import { parseRoute, type Route, routeQuery } from '../route.ts';
import type { LogPiece } from '../view.ts';
import { textOf } from './connection.ts';
import { element, make, parse, shownPage } from './dom.ts';

/** A log that has grown by more than this is taken up again at its end. */
const MOST_BYTES_BEHIND = 2 ** 20;

/** The part of each log that is shown. */
const shown = new WeakMap<HTMLElement, { from: number; to: number; size: number; rest: string }>();

/** How each log's box was when lines were last added. */
const boxes = new WeakMap<HTMLElement, { shape: string; wasAtEnd: boolean }>();

const inOrder = oneAtATime();

async function pieceOf(card: HTMLElement, position: Route): Promise<LogPiece> {
  const route = { goal: parseRoute(shownPage()).goal, log: card.dataset.log, ...position };
  return JSON.parse(await textOf(`/log?${routeQuery(route)}`));
}

function partsOf(card: HTMLElement) {
  const box = element('.log', card);
  return { box, lines: box.firstElementChild as HTMLElement, last: box.lastElementChild as HTMLElement };
}

/** A window of another size wraps the lines anew, which moves the end though the reader has not scrolled. */
function isAtEnd(box: HTMLElement) {
  const [shape, last] = [`${box.offsetWidth} ${box.offsetHeight}`, boxes.get(box)];
  const wasAtEnd =
    last && last.shape !== shape ? last.wasAtEnd : box.scrollHeight - box.scrollTop - box.clientHeight <= 20;
  boxes.set(box, { shape, wasAtEnd });
  return wasAtEnd;
}

async function addNewLines(card: HTMLElement): Promise<void> {
  const known = shown.get(card);
  const isInStep = known && known.size - known.to <= MOST_BYTES_BEHIND;
  const piece = await pieceOf(card, { after: isInStep ? String(known.to) : undefined });
  const { box, lines, last } = partsOf(card);
  const isReading = !isAtEnd(box) || !!String(getSelection());
  if (known && piece.from !== known.to)
    lines.append(make('p', 'aside', 'Lines are left out here. Reload the page to read back from the end.'));
  lines.append(parse(piece.markup));
  if (piece.rest !== known?.rest) last.replaceChildren(parse(piece.rest));
  const from = known?.from ?? piece.from;
  shown.set(card, { ...piece, from });
  element('.earlier', card).hidden = from === 0;
  element('[role=status]', card).textContent = box.textContent ? '' : 'The log is empty.';
  if (!known || !isReading) box.scrollTop = box.scrollHeight;
  if (piece.to < piece.size) return addNewLines(card);
}

async function addEarlierLines(card: HTMLElement) {
  const known = shown.get(card);
  if (!known) return;
  const { from, markup } = await pieceOf(card, { before: String(known.from) });
  const { box, lines } = partsOf(card);
  const below = box.scrollHeight - box.scrollTop;
  lines.prepend(parse(markup));
  box.scrollTop = box.scrollHeight - below;
  known.from = from;
  element('.earlier', card).hidden = from === 0;
}

function onLog(step: (card: HTMLElement) => Promise<void>) {
  const card = document.querySelector<HTMLElement>('[data-log]');
  if (!card) return;
  inOrder(() => step(card)).catch((error: Error) => {
    element('[role=status]', card).textContent = error.message;
  });
}

export const followLog = () => onLog(addNewLines);

export const showEarlierLines = () => onLog(addEarlierLines);
