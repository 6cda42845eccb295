import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { EXIT, invalid, LoopxError, messageOf } from '../core/errors.ts';
import { redacted } from '../core/secrets.ts';
import type { Acted, Form } from './acts.ts';
import { isKey } from './key.ts';
import { parseRoute, type Route } from './route.ts';

export interface BoardServer {
  url: string;
  close(): Promise<void>;
}

export interface Site {
  /** The whole document, and the part of it that changes. */
  page(): Promise<string>;
  view(route: Route): Promise<string>;
  acting: { key: string; act(form: Form): Promise<Acted> } | { readOnly: string };
}

type Answer = [status: number, body: string, type?: 'html'];

const MOST_FORM_BYTES = 256 * 1024;

const STATUS_BY_EXIT: Record<number, number> = { [EXIT.input]: 400, [EXIT.refused]: 409 };

async function answerAct({ acting }: Site, request: IncomingMessage): Promise<Answer> {
  const { origin, host, authorization = '', 'content-length': length } = request.headers;
  if ('readOnly' in acting) return [403, acting.readOnly];
  if (origin !== `http://${host}`) return [403, "Only the board's own page may act."];
  if (!isKey(acting.key, authorization.replace(/^Bearer /, '')))
    return [401, 'That is not the key of this board. Each start of the board prints a new one.'];
  if (!(Number(length) <= MOST_FORM_BYTES)) return [413, 'Nothing was written, because the note is too long.'];
  const { message, warnings = [] } = await acting.act(Object.fromEntries(new URLSearchParams(await text(request))));
  return [200, [message, ...warnings].join('\n')];
}

async function answer(site: Site, request: IncomingMessage): Promise<Answer> {
  // A site can point its own name at loopback and so read this page, but the Host header gives it away.
  if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/i.test(request.headers.host ?? ''))
    return [403, 'Open the address that loopx printed instead.'];
  const [path, query = ''] = request.url?.split('?') ?? [];
  if (request.method === 'POST' && path === '/act') return answerAct(site, request);
  if (request.method !== 'GET' && request.method !== 'HEAD') return [405, 'This address can only be read.'];
  if (path === '/') return [200, await site.page(), 'html'];
  if (path === '/view') return [200, await site.view(parseRoute(query)), 'html'];
  return [404, 'The board is at /.'];
}

const failed = (error: unknown): Answer => [
  (error instanceof LoopxError && STATUS_BY_EXIT[error.exit]) || 503,
  redacted(messageOf(error)),
];

/** Serves the board on loopback. */
export async function serve(site: Site, port: number): Promise<BoardServer> {
  const server = createServer(async (request, response) => {
    const [status, body, type = 'plain'] = await answer(site, request).catch(failed);
    response.writeHead(status, {
      'content-type': `text/${type}; charset=utf-8`,
      'cache-control': 'no-store',
      'cross-origin-opener-policy': 'same-origin',
      'cross-origin-resource-policy': 'same-origin',
      'x-content-type-options': 'nosniff',
      'x-frame-options': 'DENY',
    });
    response.end(body);
  });
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    throw invalid('port_unavailable', `Port ${port} cannot be used: ${messageOf(error)}`, 'loopx board');
  }
  const closed = once(server, 'close');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    async close() {
      server.close().closeAllConnections();
      await closed;
    },
  };
}
