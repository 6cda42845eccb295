/** The state holds the request and all that agents say, so a person agrees before it is first made public. */

import type { Session } from '../../app/session/session.ts';
import { LoopxError, refused } from '../../core/errors.ts';
import { redacted } from '../../core/secrets.ts';
import { strangerCanFetch } from '../../git/public-remote.ts';
import { BRANCH } from '../../store/authority.ts';
import { commandLine } from '../start/input.ts';
import type { RunContext } from '../supervisor/context.ts';

const isMissing = (user: Session) =>
  user.store.head({ offline: true }).then(
    () => false,
    (error: unknown) => error instanceof LoopxError && error.code === 'not_initialized',
  );

async function isPublic(user: Session, remote: string): Promise<boolean> {
  return (await (await user.forge()).isStatePublic()) || strangerCanFetch(user.repo, remote, user.options.env);
}

export async function requireConsentIfPublic({ input, hooks }: RunContext, user: Session) {
  const { remote } = user.store.authority;
  if (input.public || !remote || !(await isMissing(user)) || !(await isPublic(user, remote))) return;
  const fact = `${redacted(remote)} is a public repository. Anybody could read your request, the plan, your answers and the agents' notes on its branch ${BRANCH}.`;
  input.public = (await hooks.ask?.(`${fact} Go on?`, ['yes', 'no'])) === 'yes';
  if (input.public) return;
  throw refused(
    'repository_public',
    `${fact} Nothing was pushed. Add --public, or keep the state in a private repository first. The work itself is pushed to the code's remote either way.`,
    commandLine({ ...input, public: true }, user.options.goal_id),
    'loopx init --remote URL',
  );
}
