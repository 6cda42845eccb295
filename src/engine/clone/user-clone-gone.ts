/**
 * No runner outlasts the user's clone. It has the sandbox's settings and the files to `copy`, a named agent's config
 * and notes, and with no remote also the state.
 */

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Session } from '../../app/session/session.ts';
import { invalid, type LoopxError } from '../../core/errors.ts';
import type { Repo } from '../../git/repo.ts';

/** The error to give if the clone has been deleted or moved. It outranks whatever else has failed because of that. */
export function goneCloneError({ gitDir, top = gitDir }: Repo): LoopxError | undefined {
  if (existsSync(top) && existsSync(join(gitDir, 'HEAD'))) return undefined;
  return invalid('not_a_repository', `The clone at ${top} is gone.`, 'git clone URL');
}

/** Comes before a write to the clone, which would bring its folder back, and before a read, which would find nothing. */
export function requireUserClone(user: Session) {
  const error = goneCloneError(user.repo);
  if (error) throw error;
}
