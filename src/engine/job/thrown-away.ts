/** Finds a resolution of a conflict that has kept one side of a file, and nothing of the other. */

import type { Todo } from '../../core/model.ts';
import { listed, oneLine } from '../../core/text.ts';
import type { Failure } from '../../core/todo/done.ts';
import { versionsBefore } from '../../git/changes.ts';
import { changesBetween } from '../../git/diff.ts';
import type { Git } from '../../git/git.ts';
import { earlierWork } from './held-work.ts';
import type { JobTurn } from './job-turn.ts';
import type { PlacedWork } from './stages.ts';

const MOST_LINES_SHOWN = 8;

/** The lines that `other` has added since `fork` and that `tree` has nowhere, in files that it leaves as `kept` had them. */
async function linesLost(git: Git, tree: string, { fork, kept, other }: Record<'fork' | 'kept' | 'other', string>) {
  const [added, missing, gained, edited] = await Promise.all([
    changesBetween(git, fork, other),
    changesBetween(git, tree, other),
    changesBetween(git, other, tree),
    versionsBefore(git, kept, tree),
  ]);
  const editedPaths = new Set(edited.map(({ path }) => path));
  const elsewhere = new Set(gained.flatMap((change) => change.added.map((line) => line.trim())));
  const missingIn = new Map(missing.map((change) => [change.path, new Set(change.added)]));
  return added
    .filter(({ path }) => !editedPaths.has(path))
    .flatMap(({ path, added: lines }) =>
      lines
        .filter((line) => line.trim() && missingIn.get(path)?.has(line) && !elsewhere.has(line.trim()))
        .map((line) => ({ path, line, other })),
    );
}

/** Each side of the merge that the turn began with, as the one that may have been kept. */
async function sidesOf({ served }: JobTurn, todo: Todo, { parents: [tip, second], earlier, marked }: PlacedWork) {
  // Work that was moved to the tip holds the markers, and the commit from before that move does not.
  const wasMoved = !second && !!marked?.length;
  const own = wasMoved ? await earlierWork(served, todo) : (second ?? earlier);
  if (!own) return [];
  const fork = await served.git.maybe(wasMoved ? ['rev-parse', '-q', '--verify', `${own}^`] : ['merge-base', tip, own]);
  if (!fork) return [];
  return [{ fork, kept: own, other: tip }, ...(second ? [{ fork, kept: tip, other: second }] : [])];
}

/** Only the turn that met the conflict is asked, so an agent that has looked at the lines can still do without them. */
export async function thrownAwayFailure(
  job: JobTurn,
  todo: Todo,
  placed: PlacedWork,
  tree: string,
): Promise<Failure | undefined> {
  if (placed.conflicts.length === 0) return undefined;
  const sides = await sidesOf(job, todo, placed);
  const lost = (await Promise.all(sides.map((each) => linesLost(job.served.git, tree, each)))).flat();
  const [first] = lost;
  if (!first) return undefined;
  const files = listed([...new Set(lost.map(({ path }) => path))]);
  return {
    code: 'merge_conflict',
    message: `The resolution throws away all that the other side changed in ${files}. "git diff HEAD ${first.other.slice(0, 10)}" shows it. Put it back. If it has to go, say why, and finish again.`,
    details: lost
      .slice(0, MOST_LINES_SHOWN)
      .map(({ path, line }) => oneLine(`Lost in ${path}: ${line}`, 200))
      .join('\n'),
  };
}
