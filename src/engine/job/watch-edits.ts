import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { same } from '../../core/model.ts';
import type { TurnFacts } from '../../core/turn/offer.ts';
import { pathsBetween } from '../../git/worktree.ts';
import { statsOf } from '../../system/files.ts';
import { isHostProgram } from '../agent/run-agent.ts';
import type { JobTurn } from './job-turn.ts';
import type { PlacedWork } from './stages.ts';

/** Looks at a work tree that holds earlier work. The returned function says what has been done to it since. */
export async function watchEdits({ spec }: JobTurn, placed: PlacedWork) {
  const given = await placed.tree.stage();
  // A model may write a file again for other reasons, as with `git stash`, and can say that it has finished.
  const earlierPaths = isHostProgram(spec) ? [] : await pathsBetween(placed.tree.repo, placed.base, given);
  const writtenAt = () => earlierPaths.map((path) => statsOf(join(placed.tree.top, path), lstatSync)?.mtimeMs);
  const times = writtenAt();
  return async (): Promise<Pick<TurnFacts, 'hasChangedFiles' | 'hasRewrittenFiles'>> => {
    const tree = await placed.tree.stage().catch(() => given);
    return { hasChangedFiles: tree !== given, hasRewrittenFiles: !same(times, writtenAt()) };
  };
}
