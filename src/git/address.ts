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

export function pushUrlsOf(repo: Repo, remote: string): string[] {
  const own = valuesOf(repo, `remote.${remote}.pushurl`);
  if (own.length > 0) return own.map((url) => rewritten(repo, url, 'insteadof') ?? url);
  return [rewritten(repo, urlOf(repo, remote), 'pushinsteadof') ?? fetchUrlOf(repo, remote)];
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
  const addresses = pushUrlsOf(repo, remote).map((url) => parse(repo, url));
  return addresses.some(({ host }) => host !== undefined) ? undefined : addresses[0]?.path;
}

/** Whether a push reaches the repository that a fetch reads. An SSH host may be an alias, so only its path counts. */
export function pushesWhereItFetches(repo: Repo, remote: string): boolean {
  const read = parse(repo, fetchUrlOf(repo, remote));
  return pushUrlsOf(repo, remote).some((url) => {
    const written = parse(repo, url);
    return (
      withoutSuffix(written.path) === withoutSuffix(read.path) &&
      (written.host === read.host || written.ssh || read.ssh)
    );
  });
}
