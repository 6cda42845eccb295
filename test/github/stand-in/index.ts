/**
 * A stateful stand-in for GitHub's REST API, on loopback.
 *
 *   const github = await startGitHub({ remote: bareRepositoryPath });
 *   await loopx(['github', 'sync'], { env: github.env() });          // as the workflow's bot
 *   const pr = github.openPull({ branch: 'json' });
 *   github.check(pr, 'test', 'failure', [{ path: 'a.js', line: 3, text: 'boom' }]);
 *   github.comment(pr, 'maintainer', '/loopx answer code');
 *   github.review(pr, 'maintainer', 'APPROVED');
 *   github.merge(pr, 'squash');
 *   await github.stop();
 *
 * It runs in the test's own process, so spawn the CLI asynchronously.
 */
import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { BOT, Forge, type ForgeOptions } from './forge.ts';
import { found, Refusal, routes } from './route.ts';
import './actions.ts';
import './ci-routes.ts';
import './issue-routes.ts';
import './pull-routes.ts';
import './routes.ts';
import { lastEdited } from './graphql.ts';

export { BOT };

export interface Request {
  method: string;
  path: string;
  status?: number;
}

export interface Fault {
  /** Matched against `METHOD /path`. */
  on: RegExp;
  status: number;
  message?: string;
  headers?: Record<string, string>;
  /** The request takes effect, and only its answer is lost. */
  after?: boolean;
  times?: number;
}

interface Answer {
  status: number;
  body?: unknown;
  headers?: Record<string, string>;
}

export class GitHubStandIn extends Forge {
  url = '';
  readonly requests: Request[] = [];
  readonly faults: Fault[] = [];
  /** Runs before each request. It may change things or wait; `false` cuts the connection instead of answering. */
  before?: (request: Request) => unknown;
  /** Further repositories that the same server answers for. */
  readonly others: Forge[] = [];
  /** An Enterprise Server may have only the first. */
  versions = ['2022-11-28', '2026-03-10'];
  private readonly tokens = new Map<string, { login: string; permissions?: string[] }>();
  private readonly server = createServer(async (incoming, response) => {
    const url = new URL(incoming.url ?? '', this.url);
    const request: Request = { method: incoming.method ?? '', path: url.pathname };
    const sent = await text(incoming).catch(() => '');
    this.requests.push(request);
    if ((await this.before?.(request)) === false) return response.destroy();
    const { status, body, headers } = this.answer(incoming, url, sent);
    if (typeof body === 'string') return response.writeHead(200, { 'content-type': 'text/plain' }).end(body);
    const json = JSON.stringify(body) ?? '';
    const etag = `"${createHash('sha1').update(json).digest('hex')}"`;
    request.status = status === 200 && incoming.headers['if-none-match'] === etag ? 304 : status;
    response.writeHead(request.status, { 'content-type': 'application/json', etag, ...headers });
    response.end(request.status === 304 ? undefined : json);
  });

  /** Makes the tokens this server's own. loopx keeps a client for each address and token, and ports are used again. */
  private readonly salt = randomUUID();

  async start(): Promise<this> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    return this;
  }

  async stop(): Promise<void> {
    this.server.closeAllConnections();
    await once(this.server.close(), 'close');
  }

  /** A token for a login, with every permission or only those listed, such as `issues=write`. */
  token(login = BOT, permissions?: string[]): string {
    const digest = createHash('sha1').update(`${this.salt}${login}${permissions}`).digest('hex');
    const token = `stand-in-token-${digest.slice(0, 12)}`;
    this.tokens.set(token, { login, permissions });
    return token;
  }

  /** Accepts a token that another server made. */
  admit(token: string, login = BOT): void {
    this.tokens.set(token, { login });
  }

  /** The environment that points loopx here. */
  env(login = BOT, permissions?: string[]) {
    return { GITHUB_API_URL: this.url, GITHUB_REPOSITORY: this.name, GITHUB_TOKEN: this.token(login, permissions) };
  }

  /** The requests that `action` caused. */
  async during(action: () => Promise<unknown>): Promise<Request[]> {
    const start = this.requests.length;
    await action();
    return this.requests.slice(start);
  }

  private answer(incoming: IncomingMessage, url: URL, sent: string): Answer {
    const fault = this.faults.find(({ on, times = 1 }) => times > 0 && on.test(`${incoming.method} ${url.pathname}`));
    try {
      if (!fault) return this.serve(incoming, url, sent);
      fault.times = (fault.times ?? 1) - 1;
      if (fault.after) this.serve(incoming, url, sent);
      throw new Refusal(fault.status, fault.message ?? 'Server Error', fault.headers);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { status: error.status, body: { message: error.message }, headers: error.headers };
    }
  }

  private serve({ method, headers: given }: IncomingMessage, url: URL, sent: string): Answer {
    const forges = [this, ...this.others];
    const log = /^\/logs\/(\d+)$/.exec(url.pathname)?.[1];
    const jobs = this.workflowRuns.flatMap((run) => run.jobs);
    if (log) return { status: 200, body: found(jobs.find(({ id }) => id === Number(log))?.log) };
    const caller = this.tokens.get(given.authorization?.split(' ')[1] ?? '');
    if (!caller) throw new Refusal(401, 'Bad credentials');
    if (url.pathname === '/graphql') return { status: 200, body: lastEdited(forges, JSON.parse(sent)) };
    const version = String(given['x-github-api-version']);
    if (!this.versions.includes(version)) throw new Refusal(400, `"${version}" is not a supported version.`);
    const [, name = '', rest] = /^\/repos\/([^/]+\/[^/]+)(.*)/.exec(url.pathname) ?? [];
    const moved = forges.findIndex(({ formerNames }) => formerNames.includes(name));
    const location = `${this.url}/repositories/${moved}${rest}${url.search}`;
    if (moved >= 0) throw new Refusal(method === 'GET' ? 301 : 307, 'Moved Permanently', { location });
    const path = url.pathname.replace(/^\/repositories\/(\d+)/, (_, id) => `/repos/${forges[id]?.name}`);
    const route = routes.find((each) => each.method === method && each.pattern.test(path));
    const groups = Object.entries(route?.pattern.exec(path)?.groups ?? {});
    const params = Object.fromEntries(groups.map(([name, value]) => [name, decodeURIComponent(value)]));
    const forge = forges.find((each) => !params.owner || each.name === `${params.owner}/${params.repo}`);
    if (!route || !forge) throw new Refusal(404, 'Not Found');
    const granted = ['metadata=read', ...(caller.permissions ?? [route.needs])];
    if (!granted.includes(route.needs) && !granted.includes(route.needs.replace('=read', '=write'))) {
      throw new Refusal(403, 'Resource not accessible by integration', {
        'x-accepted-github-permissions': route.needs,
      });
    }
    const headers: Record<string, string> = {};
    const page = <T>(all: T[]) => {
      const size = Math.min(Number(url.searchParams.get('per_page') ?? 30), 100);
      const number = Number(url.searchParams.get('page') ?? 1);
      const next = new URL(url);
      next.searchParams.set('page', String(number + 1));
      if (all.length > number * size) headers.link = `<${next}>; rel="next"`;
      return all.slice((number - 1) * size, number * size);
    };
    const call = {
      forge,
      login: caller.login,
      version,
      params,
      query: url.searchParams,
      body: sent && JSON.parse(sent),
      page,
    };
    const body = route.handle(call);
    return { status: body === undefined ? 204 : method === 'POST' ? 201 : 200, body, headers };
  }
}

export const startGitHub = (options?: ForgeOptions) => new GitHubStandIn(options).start();
