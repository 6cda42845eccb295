import { Draft, NO_HISTORY } from '../../core/draft.ts';
import { assemble } from '../../core/layout.ts';
import type { Session } from './session.ts';

/** What a rule would find in a repository that has no state branch yet. */
export const emptyDraft = (session: Session) =>
  new Draft(assemble(new Map(), []), undefined, NO_HISTORY, session.context());
