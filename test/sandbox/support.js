// A sandbox around a scratch user, whose files are all decoys and whose servers are all on loopback.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { onTestFinished, test } from 'vitest';
import { openSandbox } from '../../src/app/session/sandbox.ts';
import { Launcher } from '../../src/exec/launcher.ts';
import { world } from '../support/world.js';

const runs = (program, ...args) => spawnSync(program, args).status === 0;

export const CAN_CONFINE =
  runs('socat', '-V') && runs('bwrap', '--unshare-all', '--ro-bind', '/', '/', '--proc', '/proc', 'true');

/** A test that needs the sandbox. Where none can start it is skipped, and says so. */
export const confined = (name, body) =>
  test(name, (context) => {
    context.skip(!CAN_CONFINE, 'the sandbox needs Linux with bubblewrap and socat');
    return body(context);
  });

/** Node and the system's tools, and none of this machine's other toolchains. */
export const PLAIN_PATH = `${dirname(process.execPath)}:/usr/bin:/bin`;

/** A server that answers every request with `text`, or with what `answer` gives. As a proxy, it stands for any host. */
export async function server(answer) {
  const requests = [];
  const made = createServer(async (request, response) => {
    requests.push(request);
    response.end(typeof answer === 'function' ? await answer(request, response) : answer);
  });
  made.on('connect', (_request, socket) => socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n'));
  await once(made.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => made.close().closeAllConnections());
  const { port } = made.address();
  return { port, url: `http://127.0.0.1:${port}`, requests };
}

/** A shell function that prints what an address gives, through the proxy that the environment names. */
export const GET = `get() {
  host=\${1%%/*}; to=\${HTTP_PROXY#http://}
  case $host in 127.0.0.1:*) to=$host ;; esac
  printf 'GET http://%s HTTP/1.0\\r\\n\\r\\n' "$1" | socat -t 30 - "TCP:$to,shut-none" 2>/dev/null | tail -n 1; echo
}`;

/**
 * A user with a checkout and a job's tree. `inside` and `outside` run a shell script in that tree, with and without the
 * sandbox, and give how it ended with what it printed.
 */
export async function user({ home = {}, env = {}, allowances, mode = 'on' } = {}) {
  const made = world();
  made.home.write(home);
  const repo = made.repo('checkout').with({ PATH: PLAIN_PATH, ...(typeof env === 'function' ? env(made.root) : env) });
  const { sandbox, close } = await openSandbox(await repo.session(), mode);
  onTestFinished(close);
  const tree = join(made.root, '.cache/git-loopx/runs/any/job-1');
  mkdirSync(tree, { recursive: true });
  let count = 0;
  const runner = (policy) => {
    const launcher = new Launcher({ env: repo.env, withhold: { modelKeys: [] }, ...policy });
    return async (script, launch) => {
      const log = join(made.root, `log-${++count}`);
      writeFileSync(log, '');
      const run = Array.isArray(script) ? script : `${GET}\n${script}`;
      const exit = await launcher.run({ role: 'check', run, cwd: tree, log, timeoutMs: 60_000, ...launch });
      return { ...exit, out: readFileSync(log, 'utf8') };
    };
  };
  return { world: made, repo, sandbox, tree, inside: runner({ sandbox, allowances }), outside: runner({}) };
}
