import type { Session } from '../../app/session/session.ts';
import { EXIT, invalid, LoopxError } from '../../core/errors.ts';
import { isToken } from '../port/failures.ts';
import type { GiteaRepository } from './api/repository.ts';
import { howToMakeToken, type RepositoryAddress, requireTokenIsFor, SET_UP_WITH_URL } from './server.ts';

function tokenFor({ options: { env } }: Session, server: string): string {
  requireTokenIsFor(server, env);
  const token = env.GITEA_TOKEN?.trim() ?? '';
  if (isToken(token)) return token;
  const why = token ? 'GITEA_TOKEN holds characters that no token has.' : 'There is no Gitea token.';
  throw new LoopxError('gitea_token_missing', `${why} ${howToMakeToken(server)}`, {
    exit: EXIT.unreachable,
    next: ['loopx doctor'],
  });
}

export async function connect(session: Session, address: RepositoryAddress | undefined): Promise<GiteaRepository> {
  if (!address) {
    const message =
      "This clone has not been told of a Gitea or Forgejo server that holds its remote, so no token was sent. Run set-up here once, or put the server's address in GITEA_URL.";
    throw invalid('not_on_gitea', message, 'loopx gitea setup', SET_UP_WITH_URL);
  }
  const token = tokenFor(session, address.server);
  return new (await import('./api/repository.ts')).GiteaRepository(address, token);
}
