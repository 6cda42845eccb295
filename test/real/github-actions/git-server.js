import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

/** Serves a bare repository over HTTP on loopback, as a private one: only to a caller with one of `tokens`. */
export async function startGitServer(folder, name, tokens) {
  const server = createServer(async (request, response) => {
    const [, token] = atob(request.headers.authorization?.split(' ')[1] ?? '').split(':');
    if (!tokens.has(token)) return response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
    const { pathname, search } = new URL(request.url, 'http://127.0.0.1');
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: folder,
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_PROTOCOL: request.headers['git-protocol'],
      REMOTE_USER: 'job',
      REQUEST_METHOD: request.method,
      PATH_INFO: pathname.slice(name.length + 1),
      QUERY_STRING: search.slice(1),
      CONTENT_TYPE: request.headers['content-type'],
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
    };
    const backend = spawn('git', ['http-backend'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
    request.pipe(backend.stdin.on('error', () => {}));
    const answer = await buffer(backend.stdout);
    const end = answer.indexOf('\r\n\r\n');
    const lines = answer.toString('latin1', 0, end).split('\r\n');
    const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
    response.writeHead(Number.parseInt(Status, 10), headers).end(answer.subarray(end + 4));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    stop() {
      server.closeAllConnections();
      return once(server.close(), 'close');
    },
  };
}
