/** All that a change has taken away from one check. */

import { MOST_CHANGED_PATHS } from '../core/proof/added-tests.ts';
import { kindOfFile } from '../core/proof/kinds-of-file.ts';
import type { WeakenedCheck } from '../core/proof/proof.ts';
import { problemText } from '../core/proof/results/failures.ts';
import { type Loss, lossText } from '../core/proof/results/lost.ts';
import { type TestReport, titleOf } from '../core/proof/results/report.ts';
import { redacted } from '../core/secrets.ts';
import { clip, plural, printable } from '../core/text.ts';
import { isAbsent } from '../git/changes.ts';
import { digest } from '../system/digest.ts';
import { type Change, forRecord } from './change.ts';
import { findLostTests, lostInMerge } from './lost-tests.ts';
import { guttedFiles, oldFilesOf, tryOldFiles } from './old-tests.ts';

const LONGEST_DIFF = 12_000;

/** One line for each test, with its first fate. */
export function lossLines(losses: Loss[]): string[] {
  const first = new Map(losses.toReversed().map((loss) => [titleOf(loss.test), loss]));
  const lines = losses.filter((loss) => first.get(titleOf(loss.test)) === loss).map(lossText);
  const shown = forRecord(lines);
  return lines.length > shown.length ? [...shown, plural(lines.length - shown.length, 'further test')] : shown;
}

/** The code before the work is run only if it may have had tests to lose. */
function isWorthComparing(change: Change, check: string, after: TestReport): boolean {
  if (change.knownBefore(check)) return true;
  if (change.before.every(({ path }) => ['docs', 'styles'].includes(kindOfFile(path)))) return false;
  return after.runners.length > 0 || change.known.reporting.has(check) || change.filesOf(check).mayReport;
}

/**
 * `report` is that of the work, unless the check is only guarded and was not run. `sides` are the commits that the work
 * merges. The result has the report to go on with, and the one from before the work if that was looked at.
 */
export async function findWeakening(
  change: Change,
  check: string,
  report: TestReport | undefined,
  sides?: [string, string],
): Promise<{ weakened?: WeakenedCheck; before?: TestReport; after?: TestReport }> {
  const compared =
    report && isWorthComparing(change, check, report) ? await findLostTests(change, check, report) : undefined;
  const before = compared && (await change.runBefore(check)).report;
  const { after = report, losses = [], problems = [] } = compared ?? {};
  if (sides && after?.tests.length) losses.push(...(await lostInMerge(change, check, after, sides)));

  const oldFiles = await oldFilesOf(change, check);
  const tried = await tryOldFiles(change, check, oldFiles, { before, after });
  // A check that is only guarded may still fail either way, since its work is yet to come.
  const failure = tried?.failsInScratch && (!report || losses.length > 0) ? undefined : tried;
  const reported = new Set(before?.tests.map(({ file }) => file));
  losses.push(...(failure?.losses ?? []), ...(report ? await guttedFiles(change, oldFiles, reported) : []));
  if (!failure && losses.length === 0 && problems.length === 0) return { before, after };

  const causes = oldFiles.length && problems.length === 0 ? oldFiles : change.before;
  const diff = printable(redacted(await change.trials.diff(causes)));
  const ofProblems = forRecord(problems.map(problemText));
  const lost = losses.length
    ? lossLines(losses)
    : problems.length
      ? [`its whole report (${ofProblems[0]})`]
      : undefined;
  // New files come last, since a change to an old one is the likelier cause.
  const paths = causes.toSorted((a, b) => Number(isAbsent(a)) - Number(isAbsent(b))).map(({ path }) => path);
  const weakened = {
    check,
    paths: paths.slice(0, MOST_CHANGED_PATHS),
    lost_tests: lost,
    diff: clip(diff, LONGEST_DIFF),
    digest: digest([check, diff, ...(lost ?? [])].join('\n')),
    output: [...(losses.length ? ofProblems.slice(0, 3) : []), failure?.output].filter(Boolean).join('\n'),
    failsInScratch: failure?.failsInScratch,
  };
  return { weakened, before, after };
}
