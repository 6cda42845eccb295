import type { Session } from '../../app/session/session.ts';
import { invalid } from '../../core/errors.ts';
import { type SyncInput, syncForge } from '../sync/sync.ts';
import { giteaAdapter } from './adapter.ts';

export async function syncGitea(session: Session, input: SyncInput = {}) {
  const { isSetUp } = await session.read((tx) => ({ isSetUp: !!tx.state.settings.gitea }));
  if (!isSetUp) throw invalid('not_on_gitea', 'Gitea is not set up for this state.', 'loopx gitea setup');
  return syncForge(session, giteaAdapter(session), input);
}
