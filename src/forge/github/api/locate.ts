/** Where a repository's API is. */
export interface RepositoryAddress {
  api: string;
  owner: string;
  repo: string;
}

/** The settings that override what the remote's URL says; Actions sets both. */
export interface Overrides {
  GITHUB_API_URL?: string;
  GITHUB_REPOSITORY?: string;
}

/** Splits `https://host/o/r.git`, `ssh://git@host:22/o/r` and `git@host:o/r`. A local path has no host. */
function parseRemote(url: string): { host: string; name: string } | undefined {
  const match = /^(?:[a-z+]+:\/\/(?:[^/]*@)?([^/:]+)(?::\d+)?\/|(?:[^/@]+@)?([^/:\\]{2,}):(?!\/\/))(.+)$/i.exec(url);
  const host = match?.[1] ?? match?.[2];
  const path = match?.[3]?.replace(/(\.git)?\/*$/, '');
  return host && path ? { host: host.toLowerCase(), name: path.split('/').slice(-2).join('/') } : undefined;
}

/** A host that does not look like GitHub has no API here: guessing one would send it the user's token. */
function apiOf(host: string): string | undefined {
  // The last two forms are how people name an SSH alias for a second account.
  if (/^((ssh|www)\.)?github\.com$|^github(\.com)?([-_][\w-]+)?$/.test(host)) return 'https://api.github.com';
  if (host.endsWith('.ghe.com')) return `https://api.${host}`;
  return /^(github|ghe)\./.test(host) ? `https://${host}/api/v3` : undefined;
}

export function locate(remoteUrl: string | undefined, overrides: Overrides): RepositoryAddress | undefined {
  const remote = parseRemote(remoteUrl ?? '');
  const api = overrides.GITHUB_API_URL?.replace(/\/+$/, '') || (remote && apiOf(remote.host));
  const [, owner, repo] = /^([\w.-]+)\/([\w.-]+)$/.exec(overrides.GITHUB_REPOSITORY || remote?.name || '') ?? [];
  return api && owner && repo ? { api, owner, repo } : undefined;
}
