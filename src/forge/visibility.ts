/** Who can read the repository of the code, and that of the state. */

import type { Session } from '../app/session/session.ts';
import { LoopxError } from '../core/errors.ts';
import { strangerCanFetch } from '../git/public-remote.ts';
import { defaultRemote } from '../git/repo.ts';
import type { Adapter } from './port/adapter.ts';
import { isSeparate } from './port/remotes.ts';

/** False where the forge cannot be asked. */
export const isStatePublic = (adapter: Adapter) =>
  adapter
    .state()
    .then((hosted) => hosted.isPublic())
    .catch((error: unknown) => (error instanceof LoopxError ? false : Promise.reject(error)));

/**
 * Whether the state was put in a private repository beside public code. Nothing that is posted or logged in the code's
 * repository may then quote it. This throws if the forge does not say whether the code is public.
 */
export async function mustHideState(session: Session, adapter: Adapter): Promise<boolean> {
  if (!isSeparate(session)) return false;
  const { repo, store, options } = session;
  const canBeFetched = async (remote?: string) => !!remote && strangerCanFetch(repo, remote, options.env);
  const isCodePublic = adapter.hostsCode ? (await adapter.code()).isPublic() : canBeFetched(defaultRemote(repo));
  if (!(await isCodePublic)) return false;
  return !(await (adapter.hostsState ? isStatePublic(adapter) : canBeFetched(store.authority.remote)));
}
