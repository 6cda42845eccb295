/** Whether somebody with no login could fetch a remote. */

import { tmpdir } from 'node:os';
import type { Env } from '../system/env.ts';
import { webUrlOf } from './address.ts';
import { Git } from './git.ts';
import type { Repo } from './repo.ts';
import { type GitSetting, NO_HOOKS, withGitSettings } from './settings.ts';

const SILENCE_MS = 10_000;
/** What it takes to reach the network from here. None of it is a login for the remote. */
const KEPT_VARIABLES = /^(PATH|SystemRoot|GIT_EXEC_PATH|\w+_proxy|(GIT_)?SSL_(CA|CERT_|NO_VERIFY)\w*|CURL_CA_BUNDLE)$/i;
const KEPT_SETTINGS = /^(http\.(?:proxy\w*|sslcainfo|sslcapath|sslverify|sslbackend)) (.*)$/gm;

export async function strangerCanFetch(repo: Repo, remote: string, env: Env): Promise<boolean> {
  const url = webUrlOf(repo, remote);
  if (!url) return false;
  const listing = (await repo.git.maybe(['config', '--get-urlmatch', 'http', url])) ?? '';
  const settings = [...listing.matchAll(KEPT_SETTINGS)].map(([, key = '', value = '']): GitSetting => [key, value]);
  const kept = Object.fromEntries(Object.entries(env).filter(([name]) => KEPT_VARIABLES.test(name)));
  // With no home and no repository, git finds no credential helper, no .netrc and no rule that rewrites the URL.
  const nowhere = { HOME: NO_HOOKS, GIT_DIR: NO_HOOKS, GIT_CONFIG_NOSYSTEM: '1' };
  const stranger = new Git(tmpdir(), withGitSettings({ ...kept, ...nowhere }, settings), { silenceMs: SILENCE_MS });
  return (await stranger.run(['ls-remote', '--heads', '--', url], { network: true })).ok;
}
