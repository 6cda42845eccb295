// biome-ignore lint/style/noRestrictedImports: it asks the user's gh for their token
import { execFile } from 'node:child_process';
import type { Session } from '../../app/session/session.ts';
import { EXIT, invalid, LoopxError } from '../../core/errors.ts';
import { programNamed } from '../../system/programs.ts';
import { isToken } from '../port/failures.ts';
import { codeUrl, isSeparate, stateUrl } from '../port/remotes.ts';
import { locate, type RepositoryAddress } from './api/locate.ts';
import type { GitHubRepository } from './api/repository.ts';
import { STATE_TOKEN } from './setup/files.ts';

/** The repository that holds the code and its pull requests, if it is on GitHub. */
export const codeLocation = (session: Session) => locate(codeUrl(session), session.options.env);

/** The repository that holds the state branch, and so its proposals. */
export function stateLocation(session: Session): RepositoryAddress | undefined {
  const { GITHUB_API_URL } = session.options.env;
  return isSeparate(session) ? locate(stateUrl(session), { GITHUB_API_URL }) : codeLocation(session);
}

async function tokenFor({ options: { env } }: Session, { api }: RepositoryAddress): Promise<string> {
  const fromCli = () =>
    new Promise<string>((resolve) => {
      const args = ['auth', 'token', '--hostname', new URL(api).hostname.replace(/^api\./, '')];
      execFile(programNamed('gh', env), args, { env, timeout: 10_000, windowsHide: true }, (error, out) =>
        resolve(error ? '' : out),
      );
    });
  // These are for an Enterprise Server, as in gh, and are never sent to GitHub's own hosts.
  const isServer = !/(^|\.)(github|ghe)\.com$/.test(new URL(api).hostname);
  const forServer = isServer && (env.GH_ENTERPRISE_TOKEN || env.GITHUB_ENTERPRISE_TOKEN);
  const token = (forServer || env.GITHUB_TOKEN || env.GH_TOKEN || (await fromCli())).trim();
  if (isToken(token)) return token;
  const why = token ? 'The GitHub token holds characters that no token has.' : 'There is no GitHub token.';
  throw new LoopxError('github_token_missing', `${why} Set GITHUB_TOKEN or GH_TOKEN, or log in with gh.`, {
    exit: EXIT.unreachable,
    next: ['gh auth login'],
  });
}

/** Kept for the life of the process, so that a loop's polls carry ETags. */
const clients = new Map<string, GitHubRepository>();

async function clientFor(session: Session, location: RepositoryAddress | undefined, given?: string) {
  if (!location || !URL.canParse(location.api)) {
    const message =
      "This clone's remote is not on GitHub. For an Enterprise Server, set GITHUB_API_URL=https://HOST/api/v3, and GITHUB_REPOSITORY=OWNER/REPO if the URL does not say.";
    throw invalid('not_on_github', message, 'git remote -v');
  }
  const token = given || (await tokenFor(session, location));
  const key = JSON.stringify([location, token]);
  const client = clients.get(key) ?? new (await import('./api/repository.ts')).GitHubRepository(location, token);
  clients.set(key, client);
  return client;
}

/** Only this loads octokit. */
export const codeRepository = (session: Session) => clientFor(session, codeLocation(session));

export const stateRepository = (session: Session) =>
  clientFor(session, stateLocation(session), isSeparate(session) ? session.options.env[STATE_TOKEN] : undefined);
