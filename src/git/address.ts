/** Where a remote is. A remote is given by its name or by a URL. */
import { relative, resolve } from 'node:path';
import type { Repo } from './repo.ts';

const valuesOf = ({ settings }: Repo, key: string) => settings.flatMap(([each, value]) => (each === key ? value : []));

/** The URL as it is configured. */
export const urlOf = ({ config }: Repo, remote: string) => config.get(`remote.${remote}.url`) ?? remote;

/** A URL after the longest `url.BASE.insteadOf` or `pushInsteadOf` that matches it, if any does. */
function rewritten({ settings }: Repo, url: string, rule: 'insteadof' | 'pushinsteadof'): string | undefined {
  const rules = settings.filter(
    ([key, start]) => key.startsWith('url.') && key.endsWith(`.${rule}`) && url.startsWith(start),
  );
  const [longest] = rules.sort(([, a], [, b]) => b.length - a.length);
  return longest && longest[0].slice('url.'.length, -rule.length - 1) + url.slice(longest[1].length);
}

export const fetchUrlOf = (repo: Repo, remote: string) =>
  rewritten(repo, urlOf(repo, remote), 'insteadof') ?? urlOf(repo, remote);

/** Git pushes to every one of these. */
export function pushUrlsOf(repo: Repo, remote: string): string[] {
  const own = valuesOf(repo, `remote.${remote}.pushurl`);
  if (own.length > 0) return own.map((url) => rewritten(repo, url, 'insteadof') ?? url);
  const named = valuesOf(repo, `remote.${remote}.url`);
  const urls = named.length > 0 ? named : [remote];
  const forPushes = urls.flatMap((url) => rewritten(repo, url, 'pushinsteadof') ?? []);
  return forPushes.length > 0 ? forPushes : urls.map((url) => rewritten(repo, url, 'insteadof') ?? url);
}

interface Address {
  /** Unset for a folder on this machine. */
  host?: string;
  path: string;
  ssh?: boolean;
}

/** A single letter before a colon is a Windows drive, and no host. */
const NETWORK_URL = /^(?!file:)(?:([\w+]+):\/\/(?:[^/]*@)?([^/]*?)(?::\d*)?\/|(?:[^/@]*@)?([^/\\:]{2,}):)(.*)$/;

function parse({ top, commonDir }: Repo, url: string): Address {
  const [, scheme = 'ssh', longHost, host = longHost, path] = NETWORK_URL.exec(url) ?? [];
  if (path === undefined) return { path: resolve(top ?? commonDir, url.replace(/^file:\/\/(\/(?=\w:))?/, '')) };
  return { host: host?.toLowerCase(), path: path.replace(/^\/+/, '').toLowerCase(), ssh: scheme.includes('ssh') };
}

const withoutSuffix = (path: string) => path.replace(/[/\\]*(\.git)?[/\\]*$/, '');

/** One spelling for all the URLs of a repository: without protocol, login, port or `.git`. A folder is given relative to this clone. */
export function addressOf(repo: Repo, remote: string): string {
  const { host, path } = parse(repo, urlOf(repo, remote));
  return host === undefined ? relative(repo.commonDir, withoutSuffix(path)) : `${host}:${withoutSuffix(path)}`;
}

/** The folder that a push goes to, if the remote is on this machine. */
export function folderOf(repo: Repo, remote: string): string | undefined {
  const { host, path } = parse(repo, pushUrlOfFetched(repo, remote) ?? (pushUrlsOf(repo, remote)[0] as string));
  return host === undefined ? path : undefined;
}

/** Where somebody with no login would fetch a remote. A server that is reached by SSH mostly offers HTTPS too. */
export function webUrlOf(repo: Repo, remote: string): string | undefined {
  const url = fetchUrlOf(repo, remote);
  if (/^https?:\/\//i.test(url)) return url.replace(/(?<=:\/\/)[^/]*@/, '');
  const [, , longHost, host = longHost, path] = NETWORK_URL.exec(url) ?? [];
  return path !== undefined && domainOf(host?.toLowerCase())
    ? `https://${host}/${path.replace(/^\/+/, '')}`
    : undefined;
}

/** The last two parts of a host's name. A name that does not end like a domain has none. */
const domainOf = (host = '') => /[^.]+\.[a-z]{2,}$/.exec(host)?.[0];

/** SSH may reach a server by an alias such as `github-work`, or by another name in its domain. */
function mayBeOneServer(a: Address, b: Address): boolean {
  const [domain, other] = [domainOf(a.host), domainOf(b.host)];
  return !!a.host && !!b.host && !!(a.ssh || b.ssh) && (!domain || !other || domain === other);
}

/** The push URL that reaches the repository which a fetch reads, if any does. */
export function pushUrlOfFetched(repo: Repo, remote: string): string | undefined {
  const read = parse(repo, fetchUrlOf(repo, remote));
  const urls = pushUrlsOf(repo, remote).filter(
    (url) => withoutSuffix(parse(repo, url).path) === withoutSuffix(read.path),
  );
  return (
    urls.find((url) => parse(repo, url).host === read.host) ??
    urls.find((url) => mayBeOneServer(parse(repo, url), read))
  );
}

export const pushesWhereItFetches = (repo: Repo, remote: string) => pushUrlOfFetched(repo, remote) !== undefined;

/** What to give `git push`. A remote's further URLs, such as a public mirror's, get nothing of ours. */
export const pushTargetOf = (repo: Repo, remote: string) =>
  (pushUrlsOf(repo, remote).length > 1 && pushUrlOfFetched(repo, remote)) || remote;
