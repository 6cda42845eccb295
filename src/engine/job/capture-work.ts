/** Turns what an agent left in a work tree into one commit, and finds what keeps that from being pushed. */

import { conflictFailure } from '../../core/landing/guards.ts';
import type { Todo } from '../../core/model.ts';
import { changesBetween } from '../../git/diff.ts';
import { commitWork } from '../commit/commit-work.ts';
import type { JobTurn } from './job-turn.ts';
import { ownWork } from './own-work.ts';
import type { CapturedWork, PlacedWork } from './stages.ts';
import { submoduleFailure } from './submodule-work.ts';
import { thrownAwayFailure } from './thrown-away.ts';

export async function captureWork(
  job: JobTurn,
  todo: Todo,
  placed: PlacedWork,
  words: { summary: string; checkChange?: string },
): Promise<CapturedWork> {
  const { parents, earlier } = placed;
  const commits = await placed.tree.agentCommits();
  const said = commits.own.map(({ message }) => message);
  const isOnTop = commits.base === placed.tree.position.commit;
  const own = await ownWork(job, todo, placed);
  const committed = await commitWork(job, todo, placed, { ...words, tree: own.tree, said, isOnTop });
  const { tree, changes } = committed;
  // Markers can come only from a merge. Without one they are the Todo's own text, such as a fixture.
  const wasMerged = parents.length > 1 || !!earlier || own.conflicts.length > 0;
  const sinceTip = parents.length > 1 ? await changesBetween(job.served.git, parents[0], tree) : changes;
  return {
    ...committed,
    unpushable: committed.unpushable ?? (await submoduleFailure(job.served.run.clone.user, placed, changes)),
    remarks: own.remarks,
    unfinished: wasMerged
      ? (conflictFailure(sinceTip) ?? (await thrownAwayFailure(job, todo, placed, tree)))
      : undefined,
  };
}
