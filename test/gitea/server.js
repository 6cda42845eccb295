// A real Gitea on loopback, under the path /git of a proxy that records the requests to its API.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, request as forward } from 'node:http';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { findProgram } from '../real/installed.js';

export const GITEA = findProgram('gitea');
export const WITHOUT_GITEA = 'Gitea is not installed. Run: node test/real/install.js gitea';

const NOBODY = 65534;
const PATH = '/git';
export const SCOPES = ['write:repository', 'write:issue', 'read:user'];

/** `maintainer` owns the repositories, and `bot` is loopx's account. A login may have a dot here. */
const PEOPLE = ['maintainer', 'bot', 'a.writer', 'stranger'];

async function listening(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return server;
}

async function freePort() {
  const server = await listening();
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

class Gitea {
  /** Each request to the API that came through the proxy. */
  requests = [];
  /** Runs before each of them, and may wait. With a status, the proxy answers that itself. */
  before = undefined;
  tokens = {};
  password = crypto.randomUUID();

  async start() {
    this.port = await freePort();
    this.proxy = await listening((incoming, response) => this.pass(incoming, response));
    this.url = `http://127.0.0.1:${this.proxy.address().port}${PATH}`;
    await this.launch();
    for (const username of PEOPLE) {
      const account = { username, password: this.password, email: `${username}@example.com` };
      await this.api('operator', 'POST', '/admin/users', { ...account, must_change_password: false });
      this.tokens[username] = await this.token(username, SCOPES);
    }
    return this;
  }

  /** Gitea does not run as root, so root starts it as `nobody`. */
  async launch() {
    const home = mkdtempSync(join(tmpdir(), 'loopx-gitea-'));
    const isRoot = process.getuid?.() === 0;
    const user = isRoot ? 'nobody' : userInfo().username;
    const config = join(home, 'app.ini');
    const settings = [
      `RUN_USER = ${user}\nWORK_PATH = ${home}`,
      `[server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = ${this.port}\nROOT_URL = ${this.url}/`,
      'OFFLINE_MODE = true\nDISABLE_SSH = true',
      `[database]\nDB_TYPE = sqlite3\nPATH = ${join(home, 'gitea.db')}\nSQLITE_JOURNAL_MODE = WAL`,
      '[security]\nINSTALL_LOCK = true\nPASSWORD_HASH_ALGO = pbkdf2_v1',
      '[indexer]\nISSUE_INDEXER_TYPE = db\n[queue]\nTYPE = channel',
      // Times then come with an offset, as they do from most servers.
      '[time]\nDEFAULT_UI_LOCATION = Asia/Tokyo',
      '[cron.update_checker]\nENABLED = false\n[actions]\nENABLED = false\n[log]\nLEVEL = Error',
    ];
    writeFileSync(config, settings.join('\n'));
    if (isRoot) for (const path of [home, config]) chownSync(path, NOBODY, NOBODY);
    const env = { PATH: process.env.PATH, HOME: home, USER: user, GITEA_WORK_DIR: home, TZ: 'Asia/Tokyo' };
    const options = { cwd: home, env, ...(isRoot && { uid: NOBODY, gid: NOBODY }) };
    const account = ['--username', 'operator', '--password', this.password, '--email', 'operator@example.com'];
    for (const args of [['migrate'], ['admin', 'user', 'create', ...account, '--admin']])
      await promisify(execFile)(GITEA, ['--config', config, ...args], options);
    this.home = home;
    this.process = spawn(GITEA, ['--config', config, 'web'], { ...options, stdio: 'ignore' });
  }

  async pass(incoming, response) {
    const { method, url, headers } = incoming;
    if (!url.startsWith(`${PATH}/`)) return response.writeHead(404).end('<html>Not found</html>');
    const path = url.slice(PATH.length);
    const body = Buffer.concat(await incoming.toArray().catch(() => []));
    if (path.startsWith('/api/')) {
      const seen = { method, path: path.split('?')[0], hasToken: !!headers.authorization };
      this.requests.push(seen);
      const status = await this.before?.(seen);
      if (status) return response.writeHead(status).end('<html>Bad gateway</html>');
    }
    forward({ host: '127.0.0.1', port: this.port, method, path, headers, agent: false }, (answer) => {
      answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    })
      .on('error', () => response.destroy())
      .end(body);
  }

  /** What a person does. It is repeated while the server starts, or works out whether a PR can be merged. */
  async api(login, method, path, body) {
    const token =
      !path.endsWith('/tokens') && path !== '/user/repos' && !path.startsWith('/orgs') && this.tokens[login];
    const authorization = token ? `token ${token}` : `Basic ${btoa(`${login}:${this.password}`)}`;
    const init = { method, headers: { authorization, 'content-type': 'application/json' }, body: JSON.stringify(body) };
    for (let tries = 0; tries < 600; tries++, await sleep(200)) {
      const response = await fetch(`http://127.0.0.1:${this.port}/api/v1${path}`, init).catch(() => {});
      if (!response || response.status === 405) continue;
      const text = await response.text();
      if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
      return response.headers.get('content-type')?.includes('json') && text ? JSON.parse(text) : text;
    }
    throw new Error(`Gitea did not accept ${method} ${path}`);
  }

  async token(login, scopes) {
    return (await this.api(login, 'POST', `/users/${login}/tokens`, { name: crypto.randomUUID(), scopes })).sha1;
  }

  /** A new repository. Gives a function by which a person acts on it. */
  async repository(name, options = {}) {
    await this.api('maintainer', 'POST', '/user/repos', { name, default_branch: 'main', ...options });
    const as = (login, method, path, body) =>
      this.api(login, method, `/repos/maintainer/${name}${path && `/${path}`}`, body);
    await as('maintainer', 'PUT', 'collaborators/bot', { permission: 'admin' });
    await as('maintainer', 'PUT', 'collaborators/a.writer', { permission: 'write' });
    return as;
  }

  /** Where git reaches a repository. It goes past the proxy, which cannot answer while a test waits for git. */
  remote(name, login = 'bot') {
    return `http://${login}:${this.tokens[login]}@127.0.0.1:${this.port}/maintainer/${name}.git`;
  }

  /** The requests that `action` caused. */
  async during(action) {
    const start = this.requests.length;
    await action();
    return this.requests.slice(start);
  }

  async stop() {
    this.proxy.closeAllConnections();
    this.proxy.close();
    this.process.kill('SIGKILL');
    await once(this.process, 'exit');
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }
}

export const startGitea = () => new Gitea().start();
