/** A run pushes code before it creates the state, so it asks about a public repository earlier than `init` would. */

import type { Session } from '../../app/session/session.ts';
import { isPublic, whatIsExposed } from '../../app/state/public.ts';
import { LoopxError, refused } from '../../core/errors.ts';
import { commandLine } from '../start/input.ts';
import type { RunContext } from '../supervisor/context.ts';

const isMissing = (user: Session) =>
  user.store.head({ offline: true }).then(
    () => false,
    (error: unknown) => error instanceof LoopxError && error.code === 'not_initialized',
  );

export async function requireConsentIfPublic({ input, hooks }: RunContext, user: Session) {
  const { remote } = user.store.authority;
  if (input.public || !remote || !(await isMissing(user)) || !(await isPublic(user, remote))) return;
  const fact = whatIsExposed(remote);
  input.public = (await hooks.ask?.(`${fact} Go on?`, ['yes', 'no'])) === 'yes';
  if (input.public) return;
  throw refused(
    'repository_public',
    `${fact} Nothing was pushed. Add --public, or keep the state in a private repository first. The work itself is pushed to the code's remote either way.`,
    commandLine({ ...input, public: true }, user.options.goal_id),
    'loopx init --remote URL',
  );
}
