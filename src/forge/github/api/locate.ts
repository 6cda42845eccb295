import { parseRemote, splitName } from '../../port/remotes.ts';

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

/** A host that does not look like GitHub has no API here: guessing one would send it the user's token. */
function apiOf(host: string): string | undefined {
  // The last two forms are how people name an SSH alias for a second account.
  if (/^((ssh|www)\.)?github\.com$|^github(\.com)?([-_][\w-]+)?$/.test(host)) return 'https://api.github.com';
  if (host.endsWith('.ghe.com')) return `https://api.${host}`;
  return /^(github|ghe)\./.test(host) ? `https://${host}/api/v3` : undefined;
}

export function locate(remoteUrl: string | undefined, overrides: Overrides): RepositoryAddress | undefined {
  const remote = parseRemote(remoteUrl);
  const api = overrides.GITHUB_API_URL?.replace(/\/+$/, '') || (remote && apiOf(remote.host));
  const name = splitName(overrides.GITHUB_REPOSITORY || remote?.name);
  return api && name ? { api, ...name } : undefined;
}
