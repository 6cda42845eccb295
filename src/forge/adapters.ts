import type { Session } from '../app/session/session.ts';
import { giteaAdapter } from './gitea/adapter.ts';
import { gitHubAdapter } from './github/adapter.ts';
import type { Adapter } from './port/adapter.ts';

/** The forge that hosts a clone's code. Where none does, it is GitHub with `hostsCode` false. */
export function adapterFor(session: Session): Adapter {
  const gitea = giteaAdapter(session);
  return gitea.hostsCode ? gitea : gitHubAdapter(session);
}
