/** Whether the old tests still run: the report from before the work, against the one from after it. */

import { afterSecondLook, type Loss, lostTests, newProblems } from '../core/proof/results/lost.ts';
import { type ReportProblem, type TestReport, titleOf } from '../core/proof/results/report.ts';
import { versionsBefore } from '../git/changes.ts';
import type { Change } from './change.ts';

export interface Comparing {
  losses: Loss[];
  problems: ReportProblem[];
  /** The report of the work, which is that of a second run if the first told less. */
  after: TestReport;
}

/** Looks a second time, unless the change itself shows where each lost test went. */
export async function findLostTests(change: Change, check: string, after: TestReport): Promise<Comparing> {
  const { report: before } = await change.runBefore(check);
  const [losses, problems] = [lostTests(before, after), newProblems(before, after)];
  const isPlain = ({ test, fate }: Loss) => !!test.digest && (fate === 'missing' || fate === 'asserts nothing now');
  if (problems.length === 0 && losses.every(isPlain)) return { losses, problems, after };

  const { report: second } = await change.try(check, [], { purpose: 'second-look', once: true });
  if (problems.length && newProblems(before, second).length === 0 && second.tests.length > 0)
    return { losses: lostTests(before, second), problems: [], after: second };
  const confirmed = afterSecondLook(losses, before, after, second);
  change.noteFlaky(confirmed.flaky);
  return { losses: confirmed.losses, problems, after };
}

/** The report of a commit, with the bodies of the tests in `paths`. */
async function reportAt(change: Change, check: string, commit: string, paths: Set<string>) {
  const versions = await versionsBefore(change.git, commit, change.tree);
  return change.withBodies((await change.runEarlier(check, versions)).report, versions, paths);
}

/** The tests of either side of a merge that its result lacks, though the other side had not removed them. */
export async function lostInMerge(change: Change, check: string, after: TestReport, sides: [string, string]) {
  const { git, tree } = change;
  const differing = await Promise.all(sides.map((side) => versionsBefore(git, side, tree)));
  const paths = new Set(differing.flat().map(({ path }) => path));
  const merged = await change.withBodies(after, [], paths);
  const fork = await git.maybe(['merge-base', ...sides]);
  const losses: Loss[] = [];
  for (const [side, other] of [sides, sides.toReversed()] as [string, string][]) {
    const lost = lostTests(await reportAt(change, check, side, paths), merged);
    if (lost.length === 0) continue;
    const removed = fork
      ? lostTests(await reportAt(change, check, fork, paths), await reportAt(change, check, other, paths))
      : [];
    const titles = new Set(removed.map(({ test }) => titleOf(test)));
    losses.push(...lost.filter(({ test }) => !titles.has(titleOf(test))));
  }
  return losses;
}
