import { randomUUID, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { finished } from 'node:stream/promises';
import { setTimeout as delay } from 'node:timers/promises';
import type { Session } from '../app/session/session.ts';
import { EXIT, LoopxError, messageOf } from '../core/errors.ts';
import { redacted } from '../core/secrets.ts';
import type { Acted, Form } from './acts.ts';
import { takeAddress } from './address.ts';
import { isKey } from './key.ts';
import { HEADERS, passOf } from './pass.ts';
import { parseRoute, type Route } from './route.ts';
import type { BoardSnapshot, LogPiece, Serving } from './view.ts';

export interface BoardServer {
  url: string;
  /** Why the address is not that of the last start. */
  warning?: string;
  close(): Promise<void>;
}

export interface Site {
  /** The whole document, and the part of it that changes. */
  page(serving: Serving): Promise<string>;
  view(route: Route): Promise<string>;
  /** The lines of the files that a view has left out, and a piece of a log. */
  lines(route: Route): Promise<string>;
  log(route: Route): LogPiece;
  /** What open pages go on showing once the board has stopped. */
  ending(): Promise<BoardSnapshot>;
  acting: { key: string; act(form: Form): Promise<Acted> } | { readOnly: string };
}

type Answer = [status: number, body: string, type?: keyof typeof TYPES];

const TYPES = { plain: 'text/plain', html: 'text/html', json: 'application/json' };

const MOST_FORM_BYTES = 256 * 1024;
const ENDING_PATIENCE_MS = 5000;

const STATUS_BY_EXIT: Record<number, number> = { [EXIT.input]: 400, [EXIT.refused]: 409 };

async function answerAct({ acting }: Site, request: IncomingMessage): Promise<Answer> {
  const { origin, host, authorization = '', 'content-length': length } = request.headers;
  if ('readOnly' in acting) return [403, acting.readOnly];
  if (origin !== `http://${host}`) return [403, "Only the board's own page may act."];
  if (!isKey(acting.key, authorization.replace(/^Bearer /, '')))
    return [401, 'That is not the key of this board. Each start of the board prints a new one.'];
  if (!(Number(length) <= MOST_FORM_BYTES)) return [413, 'Nothing was written, because the note is too long.'];
  const acted = await acting.act(Object.fromEntries(new URLSearchParams(await text(request))));
  if ('effects' in acted) return [428, JSON.stringify(acted), 'json'];
  return [200, [acted.message, ...(acted.warnings ?? [])].join('\n')];
}

async function answer(site: Site, serving: Serving, request: IncomingMessage, path: string): Promise<Answer> {
  const route = parseRoute(request.url?.split('?')[1] ?? '');
  if (request.method === 'POST' && path === '/act') return answerAct(site, request);
  if (request.method !== 'GET' && request.method !== 'HEAD') return [405, 'This address can only be read.'];
  if (path === '/') return [200, await site.page(serving), 'html'];
  if (path === '/hello') return [200, ''];
  if (path === '/view') return [200, await site.view(route), 'html'];
  if (path === '/lines') return [200, await site.lines(route), 'html'];
  if (path === '/log') return [200, JSON.stringify(site.log(route)), 'json'];
  return [404, 'The board has no such page.'];
}

const failed = (error: unknown): Answer => [
  (error instanceof LoopxError && STATUS_BY_EXIT[error.exit]) || 503,
  redacted(messageOf(error)),
];

function send(response: ServerResponse, [status, body, type = 'plain']: Answer) {
  response.writeHead(status, {
    'content-type': `${TYPES[type]}; charset=utf-8`,
    'cache-control': 'no-store',
    'cross-origin-opener-policy': 'same-origin',
    'cross-origin-resource-policy': 'same-origin',
    'referrer-policy': 'strict-origin',
    'x-content-type-options': 'nosniff',
    'x-frame-options': 'DENY',
  });
  return response.end(body);
}

function isSame(expected: string, given: unknown) {
  const [a, b] = [Buffer.from(expected), Buffer.from(String(given))];
  return a.length === b.length && timingSafeEqual(a, b);
}

/** Serves the board on loopback. A request must have the secret at the start of its path, or else the page's pass. */
export async function serve(site: Site, session: Session, wantedPort?: number): Promise<BoardServer> {
  const server = createServer();
  const { port, secret, isKept, warning, release } = await takeAddress(server, session, wantedPort);
  const serving = { start: randomUUID(), isKept };
  const passes = Promise.all([passOf('page', serving.start, secret), passOf('board', serving.start, secret)]);
  const awaitingEnd = new Set<ServerResponse>();

  server.on('request', async (request, response) => {
    // A site can point its own name at loopback, but the Host header gives it away.
    const isOwnName = /^(127\.0\.0\.1|localhost)(:\d+)?$/i.test(request.headers.host ?? '');
    const [whole = '', first, rest] = /^\/([^/?]*)([^?]*)/.exec(request.url ?? '') ?? [];
    const [pagePass, boardPass] = await passes;
    const hasPass = isSame(pagePass, request.headers[HEADERS.pass]);
    response.setHeader(HEADERS.start, serving.start);
    if (!isOwnName || !(hasPass || isSame(secret, first)))
      return send(response, [403, 'Open the whole address that loopx printed. Its last part is a secret.']);
    response.setHeader(HEADERS.pass, boardPass);
    const path = hasPass ? whole : rest || '/';
    if (path !== '/ending') return send(response, await answer(site, serving, request, path).catch(failed));
    awaitingEnd.add(response.on('close', () => awaitingEnd.delete(response)));
  });

  /** A page in the background asks seldom, so it is told. */
  async function sendEnding() {
    const ending: Answer = [200, JSON.stringify(await site.ending()), 'json'];
    await Promise.all([...awaitingEnd].map((response) => finished(send(response, ending))));
  }

  async function close() {
    // Without the ending, a page says that it is out of date.
    const patience = delay(ENDING_PATIENCE_MS, undefined, { ref: false });
    if (awaitingEnd.size) await Promise.race([sendEnding().catch(() => undefined), patience]);
    server.close().closeAllConnections();
    release?.();
    await once(server, 'close');
  }

  let closing: Promise<void> | undefined;
  return { url: `http://127.0.0.1:${port}/${secret}/`, warning, close: () => (closing ??= close()) };
}
