/** Talks to the board that served this page, or to a later start of it, and to nobody else who takes its port. */

import type { PageData } from '../page.ts';
import { HEADERS, passOf } from '../pass.ts';
import type { BoardSnapshot } from '../view.ts';
import { element } from './dom.ts';

export const data: PageData = JSON.parse(element('#data').textContent ?? '');

const [, secret = ''] = location.pathname.split('/');

/** The start of the board that this page last heard from. */
export let start = data.serving?.start ?? '';

const STOPPED = data.serving?.isKept
  ? 'The board has stopped, or its run has ended. Start it again with loopx board, and this page carries on.'
  : 'The board has stopped, and its address served only for that start. Open the address that loopx board prints.';
const STRANGER =
  'The board has stopped, and something else answers at its address. Do not reload this page. Start loopx board, and open the address that it prints.';

/** No board of this clone is at the page's address. */
export class NoBoard extends Error {
  constructor(readonly isStranger: boolean) {
    super(isStranger ? STRANGER : STOPPED);
  }
}

export async function request(path: string, init: RequestInit = {}, laterStart?: string): Promise<Response> {
  const tried = laterStart ?? start;
  const headers = { ...init.headers, [HEADERS.pass]: await passOf('page', tried, secret) };
  const response = await fetch(path, { ...init, headers, redirect: 'manual', credentials: 'omit' }).catch(() => {
    throw new NoBoard(false);
  });
  if (response.headers.get(HEADERS.pass) === (await passOf('board', tried, secret))) {
    start = tried;
    return response;
  }
  const named = response.headers.get(HEADERS.start);
  // An act is never sent twice, and never to a start that has not shown its pass.
  if (named && !laterStart && !init.body) return request(path, init, named);
  throw new NoBoard(true);
}

export async function textOf(path: string): Promise<string> {
  const response = await request(path);
  if (!response.ok) throw new Error(await response.text());
  return response.text();
}

const endings = new BroadcastChannel('endings');
let ending: { start: string; snapshot: BoardSnapshot } | undefined;
let isAwaitingEnding = false;

/** What the board said last, if it stopped in good order. */
export const lastWord = () => (ending?.start === start ? ending.snapshot : undefined);

/** A browser opens only six connections to one server, so one page waits for all. */
export async function awaitEnding(then: () => void) {
  const take = (heard: typeof ending) => {
    ending = heard;
    then();
  };
  endings.onmessage = (event) => take(event.data);
  if (isAwaitingEnding) return;
  isAwaitingEnding = true;
  const wait = async () => {
    const heard = { snapshot: JSON.parse(await textOf('/ending')), start };
    endings.postMessage(heard);
    take(heard);
  };
  // The next update finds out why this failed, and says so.
  await navigator.locks.request('ending', wait).catch(() => undefined);
  isAwaitingEnding = false;
}
