import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/**
 * Serves a world's repositories on loopback through `git http-backend`. A test sets `on[step]` to take a request
 * over. The steps are `list` and `fetch` for a read, and `offer` and `push` for a write. The handler gets the request,
 * the response, `backend()`, which lets git act and returns its answer, and `pass()`, which also sends that answer.
 */
export async function serve(world) {
  const on = {};
  const steps = [];
  const server = createServer(async (request, response) => {
    const [path, query = ''] = request.url.split('?');
    const body = await buffer(request);
    const backend = () => {
      const env = {
        ...world.env,
        GIT_PROJECT_ROOT: world.root,
        GIT_HTTP_EXPORT_ALL: '1',
        REMOTE_USER: 'maintainer',
        PATH_INFO: path,
        QUERY_STRING: query,
        REQUEST_METHOD: request.method,
        CONTENT_TYPE: request.headers['content-type'],
        HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
        GIT_PROTOCOL: request.headers['git-protocol'],
      };
      const child = spawn('git', ['http-backend'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
      child.stdin.on('error', () => undefined).end(body);
      return buffer(child.stdout);
    };
    const pass = async () => {
      const answer = await backend();
      const split = answer.indexOf('\r\n\r\n');
      const { Status = '200', ...headers } = Object.fromEntries(
        answer
          .toString('latin1', 0, split)
          .split('\r\n')
          .map((line) => line.split(': ')),
      );
      response.writeHead(Number.parseInt(Status, 10), headers).end(answer.subarray(split + 4));
    };
    const [opening, transfer] = request.url.endsWith('receive-pack') ? ['offer', 'push'] : ['list', 'fetch'];
    const step = request.method === 'GET' ? opening : transfer;
    steps.push(step);
    await (on[step] ?? pass)({ request, response, backend, pass });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  return { on, steps, close, url: `http://127.0.0.1:${server.address().port}/remote.git` };
}
