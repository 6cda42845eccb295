import type { SessionOptions } from '../app/session/session.ts';
import { EXIT, invalid, LoopxError, messageOf } from '../core/errors.ts';
import { typedId } from '../core/ids.ts';
import { unique } from '../core/model.ts';
import { settle } from '../core/settle.ts';
import { statusOf } from '../core/status.ts';
import { durationMs, parseTime } from '../core/time.ts';
import { inboxOf, oldestFirst } from '../core/wait/inbox.ts';
import { draftOf } from '../store/store.ts';
import { readUncloned } from '../store/uncloned.ts';

type Options = Pick<SessionOptions, 'env' | 'goal_id'>;

/** An address as it may be shown: without the credentials in it. */
const withoutCredentials = (url: string) => url.replace(/(?<=:\/\/)[^/]*@/, '');

/** Status across repositories that are not cloned here. One that cannot be read is reported, and hides no other. */
export async function statusOfRepos(options: Options, input: { repo: string[]; for?: string[] }) {
  const now = options.env.LOOPX_NOW ? parseTime(options.env.LOOPX_NOW) : new Date().toISOString();
  const urls = unique(input.repo.map((url) => url.trim()));
  const results = await Promise.allSettled(urls.map((url) => statusAt(url, options, now, input.for)));
  const read = results.flatMap((result) => (result.status === 'fulfilled' ? result.value : []));
  const repos = results.map((result, index) => {
    const repo = withoutCredentials(urls[index] ?? '');
    if (result.status === 'fulfilled') return { repo, ok: true, revision: result.value.revision };
    const { code = 'unreadable', exit = EXIT.unreachable } = result.reason instanceof LoopxError ? result.reason : {};
    return { repo, ok: false, error: { code, exit, message: withoutCredentials(messageOf(result.reason)) } };
  });
  if (read.length === 0) {
    const { code = 'usage', exit } = repos[0]?.error ?? {};
    throw new LoopxError(code, repos.map(({ repo, error }) => `${repo}: ${error?.message}`).join('\n'), {
      exit,
      facts: { repos },
    });
  }
  return {
    ok: true as const,
    revision: repos.length === 1 ? read[0]?.revision : undefined,
    now,
    repos,
    goals: read.flatMap(({ goals }) => goals),
    ...(input.for && {
      for: input.for,
      inbox: read.flatMap(({ inbox }) => inbox).sort(oldestFirst),
      for_roles: read.reduce((sum, { for_roles }) => sum + for_roles, 0),
    }),
  };
}

async function statusAt(url: string, { env, goal_id }: Options, now: string, who?: string[]) {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
    throw invalid(
      'invalid_url',
      'Only https:// and http:// addresses work here. For a clone on this machine, use -C FOLDER.',
    );
  // The token is for one server, and no other may see it.
  const isOwnServer = new URL(url).origin === new URL(env.GITHUB_SERVER_URL || 'https://github.com').origin;
  const { snapshot, history } = await readUncloned(url, {
    token: isOwnServer ? env.GITHUB_TOKEN || env.GH_TOKEN : undefined,
    timeoutMs: durationMs(env.LOOPX_GIT_TIMEOUT || '30s'),
  });
  const tx = draftOf(snapshot, history, { now, actor: { kind: 'person', id: 'reader' }, random: Math.random });
  settle(tx);
  const all = statusOf(tx).filter((goal) => goal_id === undefined || goal.goal_id === typedId(goal_id));
  const { goals, inbox, for_roles } = who ? inboxOf(tx, all, who) : { goals: all, inbox: [], for_roles: 0 };
  const placed = <T>(each: T) => ({ repo: withoutCredentials(url), ...each });
  return { revision: snapshot.revision, goals: goals.map(placed), inbox: inbox.map(placed), for_roles };
}
