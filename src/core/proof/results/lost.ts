/** The tests that some work has taken away, from the reports before and after it. */

import { compareReports } from './compare.ts';
import { type ReportProblem, type TestReport, type TestResult, titleOf } from './report.ts';

export interface Loss {
  /** As it was before the work. */
  test: TestResult;
  fate: 'missing' | 'skipped' | 'failed' | 'asserts nothing now' | 'fails in its old form';
}

export const lossText = ({ test, fate }: Loss) => `${titleOf(test)} (${fate})`;

/** The parts of a `lossText`. One that was cut to be stored has lost its fate. */
export function parseLoss(text: string) {
  const [, title = text, fate = 'changed'] = /^(.*) \(([a-z ]+)\)$/s.exec(text) ?? [];
  return { title, fate };
}

const titlesOf = (tests: TestResult[]) => new Set(tests.map(titleOf));

/** A test that failed before is owed too: taking it away is no way to make a check pass. */
export function lostTests(before: TestReport, after: TestReport): Loss[] {
  const owed = before.tests.map(
    (test): TestResult => (test.status === 'failed' ? { ...test, status: 'passed' } : test),
  );
  const originals = new Map(owed.map((test, at) => [test, before.tests[at] as TestResult]));
  const gone = compareReports({ tests: owed }, after).lost.flatMap(({ before: each, now }): Loss | [] => {
    const test = originals.get(each) as TestResult;
    return test.flaky || (now === 'failed' && test.status === 'failed') ? [] : { test, fate: now };
  });
  const empty = titlesOf(after.tests.filter(({ asserts, status }) => asserts === false && status === 'passed'));
  const kept = new Set(after.tests.map(({ digest }) => digest));
  const emptied = before.tests.filter((test) => test.asserts && !kept.has(test.digest) && empty.has(titleOf(test)));
  return [...gone, ...emptied.map((test): Loss => ({ test, fate: 'asserts nothing now' }))];
}

/** The tests that do not pass over the new code as they were written before, unless they fail in their new form too. */
export function lostInOldForm(before: TestReport, oldForm: TestReport, after: TestReport): Loss[] {
  const stillFailing = titlesOf(after.tests.filter(({ status }) => status === 'failed'));
  const owed = before.tests.flatMap((test): TestResult | [] =>
    test.status === 'skipped' || test.flaky || stillFailing.has(titleOf(test)) ? [] : { ...test, status: 'passed' },
  );
  return compareReports({ tests: owed }, oldForm).lost.flatMap(({ before: test, after: result }) =>
    result?.cause === 'subtest' ? [] : { test, fate: 'fails in its old form' },
  );
}

/**
 * What is left of the losses after a second run of the same code. A test that is back in that run is flaky. Names that
 * differ between the two runs are made up each time, and as many missing names of that file are no loss.
 */
export function afterSecondLook(losses: Loss[], before: TestReport, first: TestReport, second: TestReport) {
  const lostAgain = new Set(lostTests(before, second).map(({ test }) => test));
  const { lost, added } = compareReports(first, second);
  const count = (tests: TestResult[], file: string) => tests.filter((test) => test.file === file).length;
  const vanished = lost.flatMap(({ before: test, now }) => (now === 'missing' ? test : []));
  const madeUp = new Map(
    [...new Set(vanished.map(({ file }) => file))].map((file) => [
      file,
      Math.min(count(vanished, file), count(added, file)),
    ]),
  );
  const isMadeUp = ({ test: { file }, fate }: Loss) =>
    fate === 'missing' && !!madeUp.get(file) && !!madeUp.set(file, Number(madeUp.get(file)) - 1);
  return {
    losses: losses.filter((loss) => lostAgain.has(loss.test) && !isMadeUp(loss)),
    flaky: losses.flatMap(({ test }) => (lostAgain.has(test) ? [] : test)),
  };
}

/** The problems of a report that the work has brought about. A check that never started a runner has none. */
export function newProblems(before: TestReport, after: TestReport): ReportProblem[] {
  const keyOf = ({ kind, file }: ReportProblem) => `${kind} ${file}`;
  const old = new Set(before.problems.map(keyOf));
  const isNoRunner = ({ kind, file }: ReportProblem) => kind === 'missing' && !file && before.tests.length === 0;
  return after.problems.filter((problem) => !old.has(keyOf(problem)) && !isNoRunner(problem));
}
