// biome-ignore lint/style/noRestrictedImports: it asks the user's gh for their token
import { execFile } from 'node:child_process';
import type { Session } from '../../app/session/session.ts';
import { EXIT, invalid, LoopxError } from '../../core/errors.ts';
import { shellWord } from '../../core/text.ts';
import { programNamed } from '../../system/programs.ts';
import { isToken } from '../port/failures.ts';
import { codeUrl, isSeparate, stateUrl } from '../port/remotes.ts';
import { locate, type RepositoryAddress } from './api/locate.ts';
import type { GitHubRepository } from './api/repository.ts';
import { STATE_TOKEN } from './setup/files.ts';
import { TOKEN_VARIABLES, tokenVariablesFor } from './token.ts';

/** The repository that holds the code and its pull requests, if it is on GitHub. */
export const codeLocation = (session: Session) => locate(codeUrl(session), session.options.env);

/** The repository that holds the state branch, and so its proposals. */
export function stateLocation(session: Session): RepositoryAddress | undefined {
  const { GITHUB_API_URL } = session.options.env;
  return isSeparate(session) ? locate(stateUrl(session), { GITHUB_API_URL }) : codeLocation(session);
}

/** gh would answer with a token from the environment, whichever host it is asked about, so it sees none. */
function tokenOfLogin({ options }: Session, host: string): Promise<string> {
  const env = Object.fromEntries(Object.entries(options.env).filter(([name]) => !TOKEN_VARIABLES.includes(name)));
  const args = ['auth', 'token', '--hostname', host];
  return new Promise((resolve) => {
    execFile(programNamed('gh', options.env), args, { env, timeout: 10_000, windowsHide: true }, (error, out) =>
      resolve(error ? '' : out),
    );
  });
}

async function tokenFor(session: Session, { api }: RepositoryAddress): Promise<string> {
  const { env } = session.options;
  const host = new URL(api).hostname.replace(/^api\./, '');
  const variables = tokenVariablesFor(api, { named: !!env.GITHUB_API_URL, codeApi: codeLocation(session)?.api });
  const token = (variables.map((name) => env[name]).find(Boolean) ?? (await tokenOfLogin(session, host))).trim();
  if (isToken(token)) return token;
  const isUsual = variables.includes('GITHUB_TOKEN');
  const missing = isUsual ? 'There is no GitHub token.' : `There is no token for ${host}.`;
  const why = token ? 'The GitHub token holds characters that no token has.' : missing;
  const cure = isUsual ? 'Set GITHUB_TOKEN or GH_TOKEN, or log' : variables[0] ? `Set ${variables[0]}, or log` : 'Log';
  throw new LoopxError('github_token_missing', `${why} ${cure} in with gh.`, {
    exit: EXIT.unreachable,
    next: [isUsual ? 'gh auth login' : `gh auth login --hostname ${shellWord(host)}`],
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
