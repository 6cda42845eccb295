/** How the private clone reaches the user's code and state. Its config file names no remote, since agents can read it. */

import { resolve } from 'node:path';
import { refused } from '../../core/errors.ts';
import { same } from '../../core/model.ts';
import { redacted } from '../../core/secrets.ts';
import { shellWord } from '../../core/text.ts';
import { fetchUrlOf, pushesWhereItFetches, pushUrlOfFetched, pushUrlsOf } from '../../git/address.ts';
import type { Git } from '../../git/git.ts';
import type { Repo } from '../../git/repo.ts';
import { defaultRemote, parseSettings } from '../../git/repo.ts';
import type { GitSetting } from '../../git/settings.ts';
import { asFlags, DURABLE, NO_HOOKS } from '../../git/settings.ts';

/** The names of the remotes in the private clone. */
export const CODE_REMOTE = 'origin';
const STATE_REMOTE = 'state';

/** Where the user's own repository is the remote, its hooks stay quiet and what is checked out there never moves. */
const CAREFUL = ['receive.autoGc=false', 'receive.denyCurrentBranch=refuse', 'receive.denyDeleteCurrent=refuse'];
const CAREFUL_RECEIVE = `git ${asFlags([shellWord(`core.hooksPath=${NO_HOOKS}`), ...DURABLE, ...CAREFUL]).join(' ')} receive-pack`;

/** The settings of one remote of the user's clone, given by name or URL. With none, that clone is the remote. */
function remoteSettings(repo: Repo, remote: string | undefined): GitSetting[] {
  const { config, top, commonDir } = repo;
  if (!remote)
    return [
      ['url', commonDir],
      ['receivepack', CAREFUL_RECEIVE],
    ];
  const absolute = (url: string) => (/^[^/\\]+:/.test(url) ? url : resolve(top ?? commonDir, url));
  const own = (key: string) => config.get(`remote.${remote}.${key}`);
  const settings = {
    url: absolute(own('url') ?? remote),
    pushurl: own('pushurl') && absolute(pushUrlOfFetched(repo, remote) ?? (own('pushurl') as string)),
    receivepack: own('receivepack'),
    uploadpack: own('uploadpack'),
    proxy: own('proxy'),
  };
  return Object.entries(settings).filter((setting): setting is GitSetting => !!setting[1]);
}

/** A branch moves by compare-and-swap, which needs it to be read where it is written. */
function requireOneCodeRepository(repo: Repo, remote: string) {
  if (pushesWhereItFetches(repo, remote)) return;
  const [read, written] = [redacted(fetchUrlOf(repo, remote)), redacted(pushUrlsOf(repo, remote)[0] ?? '')];
  throw refused(
    'remote_ambiguous',
    `The remote ${remote} fetches from ${read} and pushes to ${written}, and work can land in only one repository. Nothing was pushed. Give it one URL.`,
    `git remote set-url ${shellWord(remote)} ${shellWord(written)}`,
    `git config --unset-all ${shellWord(`remote.${remote}.pushurl`)}`,
  );
}

export function privateRemotes(
  repo: Repo,
  stateRemote: string | undefined,
): {
  settings: GitSetting[];
  codeRemote?: string;
  sharesRemote: boolean;
} {
  const codeRemote = defaultRemote(repo) ?? (repo.remotes.includes(stateRemote ?? '') ? stateRemote : undefined);
  if (codeRemote) requireOneCodeRepository(repo, codeRemote);
  const [code, state] = [remoteSettings(repo, codeRemote), remoteSettings(repo, stateRemote)];
  const sharesRemote = same(code, state);
  const named = (name: string, settings: GitSetting[]) =>
    settings.map(([key, value]): GitSetting => [`remote.${name}.${key}`, value]);
  const settings: GitSetting[] = [
    ...named(CODE_REMOTE, code),
    ...(sharesRemote ? [] : named(STATE_REMOTE, state)),
    ['loopx.remote', sharesRemote ? CODE_REMOTE : STATE_REMOTE],
  ];
  return { settings, codeRemote, sharesRemote };
}

const NEEDED_SETTINGS =
  '^((user|http|credential|url|gpg|ssh|protocol)\\.|loopx\\.git(ea|lab)$|commit\\.gpgsign|core\\.(sshcommand|askpass))';

async function neededSettings(git: Git): Promise<string[]> {
  return ((await git.maybe(['config', '-z', '--get-regexp', NEEDED_SETTINGS])) ?? '').split('\0').filter(Boolean);
}

/** The identity and the credentials that apply in the user's clone, and not in the private one by themselves. */
export async function borrowedSettings(user: Git, own: Git): Promise<GitSetting[]> {
  const [theirs, ours] = await Promise.all([neededSettings(user), neededSettings(own)]);
  // Both lists start with the settings of the system and the home folder, which must not be given twice.
  const firstDifference = theirs.findIndex((entry, index) => entry !== ours[index]);
  const inherited = (entry: string) => entry.startsWith('http.') && ours.includes(entry);
  return (firstDifference < 0 ? [] : theirs.slice(firstDifference))
    .filter((entry) => !inherited(entry))
    .flatMap((entry) => parseSettings(entry));
}
