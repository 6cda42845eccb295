/** Work that was judged on an older tip may end the tests that have landed since. */

import type { Todo } from '../../core/model.ts';
import { lostTests } from '../../core/proof/results/lost.ts';
import { listed } from '../../core/text.ts';
import { filesOf } from '../../git/changes.ts';
import type { LocalRun } from '../../proof/checks.ts';
import { runKey } from '../../proof/known-runs.ts';
import type { Trial } from '../delivery/trial.ts';
import type { ServedGoal } from '../supervisor/served-goal.ts';

interface Landing {
  tip: string;
  commit: string;
  todos: Todo[];
  /** The checks that have passed on `commit`. */
  runs: LocalRun[];
  signal?: AbortSignal;
}

/** A Todo that has given its reason for changing a check, or that merges the base branch, has answered for its losses. */
export async function findLostOnLanding(served: ServedGoal, landing: Landing): Promise<Trial['failure']> {
  const { tip, commit, todos, signal = served.run.signal } = landing;
  const { knownRuns: known, session, git } = served;
  const isAnsweredFor = (name: string) =>
    todos.some(
      ({ merges_base, check_changes = [] }) => merges_base || check_changes.some(({ check }) => check === name),
    );
  const naming = landing.runs.filter(({ run }) => known.reporting.has(run.check) && !isAnsweredFor(run.check));
  const filesAtTip = naming.length ? await filesOf(git, tip) : [];
  const runs = naming.filter(({ run, report }) => {
    const before = known.earlier(runKey(session.config, run.check, filesAtTip));
    return !before || lostTests(before.report, report).length > 0;
  });
  if (runs.length === 0) return undefined;
  const { lostTogether } = await import('../../proof/judge.ts');
  const request = { tree: commit, base: tip, runs, known, trees: served.run.clone.trees };
  const lost = await served.inCleanTree(commit, { signal }, (tree) => lostTogether(tree.checkout(signal), request));
  return lost.length ? { summary: `tests are lost: ${listed(lost, 3)}`, details: lost.join('\n') } : undefined;
}
