/** The state holds the request and all that agents say, so a person agrees before it is first made public. */

import { EXIT, LoopxError } from '../../core/errors.ts';
import { redacted } from '../../core/secrets.ts';
import { shellWord } from '../../core/text.ts';
import { strangerCanFetch } from '../../git/public-remote.ts';
import { BRANCH } from '../../store/authority.ts';
import type { Session } from '../session/session.ts';

/** The forge can only be asked about the remote that the session has the state on. */
export async function isPublic(session: Session, remote: string, isSessionsRemote = true): Promise<boolean> {
  const forgeSaysSo = isSessionsRemote && (await (await session.forge()).isStatePublic());
  return forgeSaysSo || strangerCanFetch(session.repo, remote, session.options.env);
}

export const whatIsExposed = (remote: string) =>
  `${redacted(remote)} is a public repository. Anybody could read your request, the plan, your answers and the agents' notes on its branch ${BRANCH}.`;

/** `isNamed`: the remote was given with `--remote`. The command line asks the `question` where there is a terminal. */
export function consentRequired(remote: string, isNamed: boolean): LoopxError {
  const fact = whatIsExposed(remote);
  const agreed = `loopx init${isNamed ? ` --remote ${shellWord(redacted(remote))}` : ''} --public`;
  return new LoopxError(
    'repository_public',
    `${fact} Nothing was pushed. A person can agree to that with --public, or keep the state in a private repository.`,
    { exit: EXIT.refused, next: [agreed, 'loopx init --remote URL'], facts: { question: `${fact} Go on?` } },
  );
}
