/** The tests that a change adds to one check. */

import { kindOfFile, mayHoldTests } from '../core/proof/kinds-of-file.ts';
import { compareReports } from '../core/proof/results/compare.ts';
import { isWhole, type TestReport, titleOf } from '../core/proof/results/report.ts';
import { isAbsent } from '../git/changes.ts';
import { type Change, recordLine } from './change.ts';

/** The paths of its new files of tests, and the titles of its new tests. A test that only moved is not new. */
export function addedTests(change: Change, check: string, before?: TestReport, after?: TestReport): string[] {
  const { has } = change.filesOf(check);
  const touched = change.before.filter(({ path }) => has(path) && mayHoldTests(path) && kindOfFile(path) === 'test');
  // Where a file is gone, a new one may be the same under another name.
  const newFiles = touched.every(({ path }) => change.now.has(path))
    ? touched.filter(isAbsent).map(({ path }) => path)
    : [];
  if (!before || !after) return newFiles;
  const oldTitles = new Set(before.tests.map(titleOf));
  // A report that is not whole may lack tests that were there.
  const tests = compareReports(before, after).added.filter(
    (test) => !oldTitles.has(titleOf(test)) && (isWhole(before) || newFiles.includes(test.file)),
  );
  return [...newFiles, ...tests.map((test) => recordLine(titleOf(test)))];
}
