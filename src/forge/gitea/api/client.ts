import type { ErrorCode } from '../../../core/error-codes.ts';
import { EXIT, LoopxError } from '../../../core/errors.ts';
import { isRecord, jsonIn } from '../../../core/shape.ts';
import { oneLine } from '../../../core/text.ts';
import { sleep } from '../../../system/lock.ts';
import { howToMakeToken, type RepositoryAddress, SET_UP_WITH_URL } from '../server.ts';

/** The most that a server lists in one answer, unless its admin has changed that. */
export const PAGE = 50;

const REQUEST_TIMEOUT_MS = 30_000;
const MOST_REDIRECTS = 3;
/** How a proxy says that the server behind it is down, and a server that it is asked too much. */
const OUT_OF_ORDER = [429, 502, 503, 504];

type Method = 'GET' | 'POST' | 'PATCH' | 'DELETE';
type Query = Record<string, string | number | undefined>;

export const failure = (code: ErrorCode, message: string, status?: number, next = 'loopx doctor') =>
  new LoopxError(code, message, { exit: EXIT.unreachable, next: [next], facts: { status } });

/** Requests to one repository. A path that starts with a slash is the server's, and any other the repository's. */
export class Client {
  readonly server: string;
  /** These change when the repository turns out to have been renamed or transferred. */
  owner: string;
  private repo: string;
  readonly #token: string | undefined;

  constructor({ server, owner, repo }: RepositoryAddress, token: string | undefined) {
    [this.server, this.owner, this.repo, this.#token] = [server, owner, repo, token];
  }

  get name(): string {
    return `${this.owner}/${this.repo}`;
  }

  /** `fetch` would repeat a redirected POST as a GET, so redirects are followed here, and only within the API. */
  private async fetch(method: Method, url: URL, body: object | undefined, hops = 0): Promise<Response> {
    const response = await fetch(url, {
      method,
      headers: {
        ...(this.#token && { authorization: `token ${this.#token}` }),
        'content-type': 'application/json',
        'user-agent': 'git-loopx',
      },
      body: body && JSON.stringify(body),
      redirect: 'manual',
      signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
    });
    const location = response.status >= 300 && response.status < 400 && response.headers.get('location');
    if (!location) return response;
    await response.body?.cancel();
    const [next, repos] = [new URL(location, url), `${this.server}/api/v1/repos/`];
    const [owner, repo] = next.href.startsWith(repos) ? next.href.slice(repos.length).split(/[/?]/) : [];
    if (!owner || !repo || hops === MOST_REDIRECTS) {
      const message = `${this.server} sends requests on to ${next.origin}${next.pathname}, where the token does not follow. If the server has moved, give its new address.`;
      throw failure('gitea_failed', message, undefined, SET_UP_WITH_URL);
    }
    [this.owner, this.repo] = [owner, repo];
    return this.fetch(method, next, body, hops + 1);
  }

  private explain(request: string, status: number, text: string): LoopxError {
    const answer = jsonIn(text);
    const { server } = this;
    if (OUT_OF_ORDER.includes(status))
      return failure('gitea_unreachable', `${server} takes no requests just now: it answers ${status}.`, status);
    if (status < 500 && text && !isRecord(answer)) {
      const message = `No Gitea or Forgejo answers at ${server}. If it has another port, or a path such as /git, give its whole address.`;
      return failure('not_on_gitea', message, undefined, SET_UP_WITH_URL);
    }
    const reason = oneLine(String((isRecord(answer) && answer.message) || 'no reason given'), 300);
    if (status === 401) {
      const message = `${server} rejects the token, which may have expired or been deleted. ${howToMakeToken(server)}`;
      return failure('gitea_token_invalid', message, status);
    }
    const scope = status === 403 && /required scope\(s\).*?\[(.*?)\]/.exec(reason)?.[1];
    if (scope)
      return failure('gitea_token_invalid', `The token lacks the scope ${scope}. ${howToMakeToken(server)}`, status);
    if (status === 403) return failure('gitea_forbidden', `${server} refuses ${request}: ${reason}.`, status);
    return failure('gitea_failed', `${server} answered ${request} with ${status}: ${reason}`, status);
  }

  private async sendOnce<T>(method: Method, path: string, query: Query, body?: object) {
    const route = path.startsWith('/') ? path : `/repos/${this.name}${path && `/${path}`}`;
    const url = new URL(`${this.server}/api/v1${route}`);
    for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, `${value}`);
    const unreachable = (error: Error): never => {
      if (error instanceof LoopxError) throw error;
      const cause = error.cause as NodeJS.ErrnoException | undefined;
      const reason = cause?.message || cause?.code || error.message;
      throw failure('gitea_unreachable', `${this.server} could not be reached: ${oneLine(reason, 300)}`);
    };
    const response = await this.fetch(method, url, body).catch(unreachable);
    const text = await response.text().catch(unreachable);
    const data = jsonIn(text);
    if (!response.ok || (text && data === undefined)) throw this.explain(`${method} ${route}`, response.status, text);
    return { data: data as T, total: Number(response.headers.get('x-total-count') ?? Number.POSITIVE_INFINITY) };
  }

  /** A read is tried a second time. A write that failed may have happened, so its caller looks first. */
  protected read<T>(path: string, query: Query = {}): Promise<{ data: T; total: number }> {
    return this.sendOnce<T>('GET', path, query).catch(async (error: LoopxError) => {
      if (error.code !== 'gitea_unreachable') throw error;
      await sleep(500);
      return this.sendOnce<T>('GET', path, query);
    });
  }

  async get<T>(path: string, query?: Query): Promise<T> {
    return (await this.read<T>(path, query)).data;
  }

  async send<T>(method: Exclude<Method, 'GET'>, path: string, body?: object): Promise<T> {
    return (await this.sendOnce<T>(method, path, {}, body)).data;
  }

  /**
   * A whole list, or its first `most` items. `items` takes them from a page. Some lists give the size of the page as
   * their total, and are `uncounted`: they are read until a page adds nothing.
   */
  async list<Item extends { id: number }, Page = Item[]>(
    path: string,
    query: Query = {},
    options: { most?: number; uncounted?: boolean; items?: (page: Page) => Item[] | null } = {},
  ): Promise<Item[]> {
    const { most = Number.POSITIVE_INFINITY, uncounted, items = (page) => page as Item[] | null } = options;
    const found = new Map<number, Item>();
    for (let page = 1; ; page++) {
      const { data, total } = await this.read<Page>(path, { ...query, page, limit: PAGE });
      const before = found.size;
      for (const item of (data && items(data)) ?? []) if (item) found.set(item.id, item);
      const isWhole = found.size === before || found.size >= most || (!uncounted && found.size >= total);
      if (isWhole) return [...found.values()].slice(0, most);
    }
  }
}
