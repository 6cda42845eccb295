import { Octokit, RequestError } from 'octokit';
import type { ErrorCode } from '../../../core/error-codes.ts';
import { EXIT, LoopxError } from '../../../core/errors.ts';

/** The most that one request lists. */
export const PAGE = 100;

/** The newest version that loopx knows, and the one for an Enterprise Server that lacks it. */
const API_VERSIONS = { newest: '2026-03-10', oldest: '2022-11-28' };
const REQUEST_TIMEOUT_MS = 30_000;
/** A longer rate limit is left to the next sync, since waiting in a workflow is billed. */
const LONGEST_WAIT_S = 90;

export const ALLOW_PULLS =
  'Turn on "Allow GitHub Actions to create and approve pull requests" under Settings, Actions, General. Where the organization forbids that, the API answers 409: an owner must first turn it on in the settings of the organization. Or let an App open them, with `loopx github setup --app NAME`.';

/** Such a page stays the same when the list grows, so its ETag would hide that another page now follows. */
const isFullLastPage = (body: string, headers: Headers) =>
  !headers.get('link')?.includes('rel="next"') && body.startsWith('[') && JSON.parse(body).length === PAGE;

/** Repeats each read with its ETag: an answer of "not modified" costs no rate limit. */
function conditionalFetch(): typeof fetch {
  const known = new Map<string, { body: string; headers: Headers }>();
  return async (url, init) => {
    const last = init?.method === 'GET' ? known.get(String(url)) : undefined;
    const headers = new Headers(init?.headers);
    if (last) headers.set('if-none-match', last.headers.get('etag') ?? '');
    const response = await fetch(url, { ...init, headers, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
    if (last && response.status === 304) {
      // The address shows whether the request was redirected.
      return Object.defineProperty(new Response(last.body, { headers: last.headers }), 'url', { value: response.url });
    }
    const isJson = response.headers.get('content-type')?.includes('json');
    if (init?.method === 'GET' && response.status === 200 && isJson && response.headers.has('etag')) {
      const body = await response.clone().text();
      if (!isFullLastPage(body, response.headers)) known.set(String(url), { body, headers: response.headers });
    }
    return response;
  };
}

/** When a rate limit ends. Where GitHub does not say, it asks for a wait of one minute. */
function endOfLimit({ headers }: NonNullable<RequestError['response']>): string {
  const reset = headers['x-ratelimit-remaining'] === '0' && Number(headers['x-ratelimit-reset']) * 1000;
  const wait = Number(headers['retry-after']) || (reset ? 0 : 60);
  return new Date(Math.max(reset || 0, Date.now() + wait * 1000)).toISOString();
}

/** Turns octokit's failure into ours. Octokit's own error holds the request, so it goes no further. */
function explain(error: Error, request: string): LoopxError {
  const response = error instanceof RequestError ? error.response : undefined;
  const status = response?.status;
  const fail = (code: ErrorCode, message: string, ...next: string[]) =>
    new LoopxError(code, message, { exit: EXIT.unreachable, next, facts: { status } });
  const { details } = (response?.data ?? {}) as { details?: { message?: string } };
  const reason = (details?.message ?? error.message).replace(/ - https:\S+$/, '').slice(0, 300);
  if (!response) return fail('github_unreachable', `GitHub could not be reached: ${reason}`, 'loopx doctor');
  if (status === 401) return fail('github_token_invalid', 'GitHub rejects the token.', 'gh auth login');
  if (status === 429 || (status === 403 && /rate limit/i.test(reason))) {
    const until = endOfLimit(response);
    return new LoopxError('github_rate_limited', `GitHub is limiting this token's requests until ${until}.`, {
      exit: EXIT.unreachable,
      next: ['loopx github sync'],
      facts: { status, until },
    });
  }
  if (status === 403) {
    const needs = response.headers['x-accepted-github-permissions'];
    const lacking = needs ? ` The token needs ${needs}.` : '';
    const cure = /not permitted to create or approve pull/.test(reason) ? ` ${ALLOW_PULLS}` : lacking;
    return fail('github_forbidden', `GitHub refuses ${request}: ${reason}.${cure}`, 'loopx doctor');
  }
  return fail('github_failed', `GitHub answered ${request} with ${status}: ${reason}`, 'loopx doctor');
}

export const isLoopback = (api: string) => ['127.0.0.1', 'localhost', '[::1]'].includes(new URL(api).hostname);

export function connect(api: string, token: string): Octokit {
  const waitOnce = (seconds: number, _request: unknown, _octokit: unknown, tries: number) =>
    seconds <= LONGEST_WAIT_S && tries === 0;
  // The pauses between writes are a courtesy to GitHub's servers, which a server on this machine is not.
  const local = isLoopback(api);
  const unpaced = { key: () => ({ schedule: async () => {} }) } as never;
  const quiet = () => {};
  const octokit = new Octokit({
    auth: token,
    baseUrl: api,
    userAgent: 'git-loopx',
    log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
    request: { fetch: conditionalFetch() },
    retry: {
      retries: 2,
      doNotRetry: [400, 401, 403, 404, 405, 409, 410, 422, 429, 451],
      ...(local && { retryAfterBaseValue: 5 }),
    },
    throttle: {
      onRateLimit: waitOnce,
      onSecondaryRateLimit: waitOnce,
      ...(local && { write: unpaced, notifications: unpaced }),
    },
  });
  let version: string | undefined;
  /** GitHub may ban a client that goes on asking while it is limited. */
  let limit: LoopxError | undefined;
  octokit.hook.wrap('request', async (request, options) => {
    if (limit && Date.now() < Date.parse(String(limit.facts.until))) throw limit;
    // A create that fails with 502 may have happened. The caller looks before it tries again.
    options.request = { ...options.request, ...(options.method === 'POST' && { retries: 0 }) };
    const inVersion = async (tried: string) => {
      options.headers['x-github-api-version'] = tried;
      const response = await request(options);
      version = tried;
      return response;
    };
    try {
      return await inVersion(version ?? API_VERSIONS.newest).catch((error: unknown) => {
        const isUnknownVersion = !version && error instanceof RequestError && error.status === 400;
        return isUnknownVersion ? inVersion(API_VERSIONS.oldest) : Promise.reject(error);
      });
    } catch (error) {
      const { pathname } = new URL(octokit.request.endpoint(options).url);
      const failure = explain(error as Error, `${options.method} ${pathname}`);
      if (failure.code === 'github_rate_limited') limit = failure;
      throw failure;
    }
  });
  return octokit;
}
