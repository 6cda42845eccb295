import type { Session } from '../../app/session/session.ts';
import { type SyncInput, syncForge } from '../sync/sync.ts';
import { gitHubAdapter } from './adapter.ts';

export const syncGitHub = (session: Session, input: SyncInput = {}) =>
  syncForge(session, gitHubAdapter(session), input);
