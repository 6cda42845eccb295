/** A named agent takes its config from the user's clone and keeps its files there, so it cannot outlast that clone. */

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Session } from '../../app/session/session.ts';
import { invalid, type LoopxError } from '../../core/errors.ts';

/** The error to give if the clone has been deleted or moved. It outranks whatever else has failed because of that. */
export function goneCloneError(user: Session | undefined): LoopxError | undefined {
  if (!user) return undefined;
  const { gitDir, top = gitDir } = user.repo;
  if (existsSync(top) && existsSync(join(gitDir, 'HEAD'))) return undefined;
  return invalid('not_a_repository', `The clone at ${top} is gone.`, 'git clone URL');
}

/** Comes before a write to the clone, which would bring its folder back, and before a read, which would find nothing. */
export function requireUserClone(user: Session) {
  const error = goneCloneError(user);
  if (error) throw error;
}
