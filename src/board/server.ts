import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { invalid, messageOf } from '../core/errors.ts';

export interface BoardServer {
  url: string;
  close(): Promise<void>;
}

/**
 * Serves one page on loopback. State is read only when a browser asks, and at most once in `freshMs` however many
 * ask, so a board that nobody looks at costs the remote nothing.
 */
export async function serve(render: () => Promise<string>, port: number, freshMs: number): Promise<BoardServer> {
  let latest: Promise<string> | undefined;
  const page = () => {
    latest ??= render().finally(() => setTimeout(() => (latest = undefined), freshMs).unref());
    return latest;
  };

  async function answer(request: IncomingMessage): Promise<[status: number, body: string, etag?: string]> {
    // A site can point its own name at loopback and so read this page, but the Host header gives it away.
    if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/i.test(request.headers.host ?? '')) return [403, `Open ${url} instead.`];
    if (request.method !== 'GET' && request.method !== 'HEAD') return [405, 'The board is read-only.'];
    if (request.url?.split('?')[0] !== '/') return [404, `The board is at ${url}`];
    const body = await page();
    const etag = `"${createHash('sha256').update(body).digest('base64url')}"`;
    return request.headers['if-none-match'] === etag ? [304, '', etag] : [200, body, etag];
  }

  const server = createServer(async (request, response) => {
    const [status, body, etag] = await answer(request).catch((error) => [503, messageOf(error)] as const);
    response.writeHead(status, {
      'content-type': `text/${etag ? 'html' : 'plain'}; charset=utf-8`,
      'cache-control': 'no-store',
      'x-content-type-options': 'nosniff',
      'x-frame-options': 'DENY',
      allow: 'GET, HEAD',
      ...(etag && { etag }),
    });
    response.end(body);
  });
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    throw invalid('port_unavailable', `Port ${port} cannot be used: ${messageOf(error)}`, 'loopx board');
  }
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  return {
    url,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
