/**
 * Which server a clone's token is for. Only the user says that: with GITEA_URL, or with `loopx gitea setup` in this
 * clone. The state and the repository's files never do, since others can write them.
 */

import type { Session } from '../../app/session/session.ts';
import { invalid } from '../../core/errors.ts';
import { redacted } from '../../core/secrets.ts';
import { clip } from '../../core/text.ts';
import { codeUrl, parseRemote, splitName } from '../port/remotes.ts';

/** The key in the clone's git config. */
export const SERVER_SETTING = 'loopx.gitea';

export const SET_UP_WITH_URL = 'loopx gitea setup --url https://HOST[:PORT][/PATH]';

const TOKEN_SCOPES = 'write:repository, write:issue and read:user';

export const howToMakeToken = (server: string) =>
  `Make one at ${server}/user/settings/applications, with the scopes ${TOKEN_SCOPES}, and put it in GITEA_TOKEN.`;

export interface RepositoryAddress {
  /** The address of the server's front page, with no closing slash. */
  server: string;
  owner: string;
  repo: string;
}

/** One spelling of a server's address, without a login or the path of the API. Nothing, if it is no web address. */
function serverAt(typed = ''): string | undefined {
  const url = URL.canParse(typed.trim()) ? new URL(typed.trim()) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') return undefined;
  return url.origin + url.pathname.replace(/(\/api\/v1)?\/*$/, '');
}

/** The server that an HTTP remote names. An SSH remote tells neither the port nor the path of the web server. */
const serverOfRemote = (url: string | undefined) => serverAt(url)?.replace(/(\/[^/]+){2}$/, '');

const hostOf = (server: string) => new URL(server).hostname;

/** The server that the user has named for this clone. GITEA_URL counts only for a remote on that host. */
export function chosenServer(session: Session): string | undefined {
  const fromEnv = serverAt(session.options.env.GITEA_URL);
  const isThere = fromEnv && parseRemote(codeUrl(session))?.host === hostOf(fromEnv);
  return serverAt(session.repo.config.get(SERVER_SETTING)) ?? (isThere ? fromEnv : undefined);
}

/** The server that set-up is to use. */
export function serverToSetUp(session: Session, typed: string | undefined): string {
  const server = typed === undefined ? (chosenServer(session) ?? serverOfRemote(codeUrl(session))) : serverAt(typed);
  if (server) return server;
  const message =
    typed === undefined
      ? "This clone's remote does not tell the address of the server's web pages, which may have another port or path. Give it with --url."
      : `"${clip(redacted(typed), 80)}" is not the address of a server, such as https://codeberg.org.`;
  throw invalid('not_on_gitea', message, SET_UP_WITH_URL);
}

/** The repository that a remote names. Nothing, for an HTTP remote on another host. */
export function addressOn(server: string | undefined, remoteUrl: string | undefined): RepositoryAddress | undefined {
  const own = serverOfRemote(remoteUrl);
  const name = splitName(parseRemote(remoteUrl)?.name);
  return server && name && (!own || hostOf(own) === hostOf(server)) ? { server, ...name } : undefined;
}

/** GITEA_URL says whose GITEA_TOKEN is. */
export function requireTokenIsFor(server: string, { GITEA_URL }: Session['options']['env']) {
  if (!GITEA_URL || serverAt(GITEA_URL) === server) return;
  const message = `GITEA_URL says that GITEA_TOKEN is for ${serverAt(GITEA_URL) ?? 'another server'}, and this clone's repository is on ${server}. The token was not sent. Set both variables for that server.`;
  throw invalid('not_on_gitea', message, 'git remote -v');
}
