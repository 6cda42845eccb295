/** Finds out what a forced push to `into` has done to the Todos that had landed. */

import { configTextAt } from '../../app/config/pin.ts';
import { offerMark } from '../../core/landing/messages.ts';
import { landedTodos, type Rewrite } from '../../core/landing/rewritten.ts';
import { type MergeResult, mergeTrees, treeOf } from '../../git/merge.ts';
import { transplant } from '../../git/transplant.ts';
import type { LandingGoal } from './landing-goal.ts';

/** The commit that carries each offer. A squash keeps the trailers of all its parts, though not at its end. */
async function commitsByMark({ git, id }: LandingGoal, tip: string): Promise<Map<string, string>> {
  const log = await git.text([
    'log',
    '-z',
    '--no-show-signature',
    '-F',
    `--grep=Loopx-Goal: ${id}`,
    '--format=%H%n%B',
    tip,
  ]);
  const entries = log.split('\0').flatMap((entry) => {
    const commit = entry.slice(0, entry.indexOf('\n'));
    return [...entry.matchAll(/^\s*Loopx-Turn: (\S+)$/gm)].map(([, mark = '']) => [mark, commit] as const);
  });
  return new Map(entries);
}

/** `before` is the tip that was recorded. This machine may never have had it, and then only the trailers can tell. */
export async function inspectRewrite(served: LandingGoal, before: string, tip: string): Promise<Rewrite> {
  const { git, session, pinned } = served;
  const [hasBefore, marks] = [await served.fetchLanded(before), await commitsByMark(served, tip)];
  const addsNothingTo = (commit: string, merge: Promise<MergeResult>) =>
    merge.then(
      async ({ tree, conflicts }) => conflicts.length === 0 && tree === (await treeOf(git, commit)),
      () => false,
    );
  const holdsWorkOf = async (commit: string, holder: string) =>
    (await git.contains(holder, commit)) || addsNothingTo(holder, transplant(git, commit, holder));
  const { todos, isMerged } = await session.peek((tx) => ({
    todos: landedTodos(tx, session.goal(tx)),
    isMerged: session.goal(tx).progress.handover?.merged,
  }));
  const keepsAll = isMerged || (hasBefore && (await addsNothingTo(tip, mergeTrees(git, tip, before))));
  const isConfigGone = !!pinned.commit && !(await git.contains(tip, pinned.commit));
  const movesConfig = isConfigGone && configTextAt(git, tip) === configTextAt(git, pinned.commit ?? tip);

  const rewrite: Rewrite = { tip, moved: [], removed: [], movesConfig };
  for (const todo of todos) {
    const commit = todo.code?.merged ?? tip;
    if (await git.contains(tip, commit)) continue;
    const carrier = marks.get(offerMark(todo));
    if (carrier) rewrite.moved.push([todo.id, carrier]);
    // A merge of the base branch is made again when it is needed.
    if (carrier || keepsAll || todo.merges_base) continue;
    // An earlier squash may have kept the work, and not its commit.
    const wasThere = !hasBefore || (await holdsWorkOf(commit, before));
    if (wasThere && !(hasBefore && (await holdsWorkOf(commit, tip)))) rewrite.removed.push(todo.id);
  }
  return rewrite;
}
