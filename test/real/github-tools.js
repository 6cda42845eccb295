// Runs the outside programs of the GitHub tests: any one in a sealed environment, and Gitea as a server.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const NOBODY = 65534;

/** Runs a program with nothing of this machine's environment but the PATH. */
export const run = (program, args, { env, ...options }) =>
  new Promise((done) => {
    execFile(program, args, { ...options, env: { PATH: process.env.PATH, ...env } }, (error, stdout, stderr) =>
      done({ code: error?.code ?? 0, output: stdout + stderr }),
    );
  });

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A Gitea on loopback with one user, `maintainer`. Gitea does not run as root, so root starts it as `nobody`. */
export async function startGitea(program) {
  const home = mkdtempSync(join(tmpdir(), 'loopx-gitea-'));
  const root = process.getuid?.() === 0;
  const user = root ? 'nobody' : userInfo().username;
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const config = join(home, 'app.ini');
  const settings = [
    `RUN_USER = ${user}\nWORK_PATH = ${home}`,
    `[server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = ${port}\nROOT_URL = ${url}/\nOFFLINE_MODE = true\nDISABLE_SSH = true`,
    `[database]\nDB_TYPE = sqlite3\nPATH = ${join(home, 'gitea.db')}`,
    '[security]\nINSTALL_LOCK = true',
    '[cron.update_checker]\nENABLED = false\n[actions]\nENABLED = false\n[log]\nLEVEL = Error',
  ];
  writeFileSync(config, settings.join('\n'));
  if (root) for (const path of [home, config]) chownSync(path, NOBODY, NOBODY);
  const env = { PATH: process.env.PATH, HOME: home, USER: user, GITEA_WORK_DIR: home };
  const options = { cwd: home, env, ...(root && { uid: NOBODY, gid: NOBODY }) };
  const password = crypto.randomUUID();
  const account = ['--username', 'maintainer', '--password', password, '--email', 'maintainer@example.com'];
  for (const args of [['migrate'], ['admin', 'user', 'create', ...account, '--must-change-password=false']]) {
    const { code, output } = await run(program, ['--config', config, ...args], options);
    if (code !== 0) throw new Error(`gitea ${args[0]}: ${output}`);
  }
  const server = spawn(program, ['--config', config, 'web'], { ...options, stdio: 'ignore' });
  const headers = { authorization: `Basic ${btoa(`maintainer:${password}`)}`, 'content-type': 'application/json' };
  /** Repeats while the server starts, or says 405: it works out in the background whether a PR can be merged. */
  async function api(method, path, body) {
    for (let tries = 0; tries < 150; tries++, await sleep(200)) {
      const response = await fetch(`${url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) }).catch(
        () => {},
      );
      if (!response || response.status === 405) continue;
      const text = await response.text();
      if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
      return text && JSON.parse(text);
    }
    throw new Error(`Gitea did not accept ${method} ${path}`);
  }
  return {
    url,
    api,
    remote: (name) => `http://maintainer:${password}@127.0.0.1:${port}/maintainer/${name}.git`,
    async stop() {
      server.kill();
      await once(server, 'exit');
      rmSync(home, { recursive: true, force: true });
    },
  };
}
