/** Compares the report from before some work with the one from after it. */

import type { TestReport, TestResult } from './report.ts';

export interface TestPair {
  before: TestResult;
  after: TestResult;
}

export interface LostTest {
  before: TestResult;
  now: 'missing' | 'skipped' | 'failed';
  after?: TestResult;
}

export interface Comparison {
  /** Tests that passed before, and do not now. */
  lost: LostTest[];
  /** Tests that the earlier report does not have under any name, whatever their status. */
  added: TestResult[];
  /** Tests that failed or were skipped before, and pass now at the first try. */
  fixed: TestPair[];
  /** Tests whose body passes under another name or in another file. */
  renamed: TestPair[];
  /** Tests that needed a retry in either report. Their failing is no loss, and their passing is no proof. */
  flaky: TestResult[];
}

/** The parts of a name that may differ from run to run. Short numbers are a test's own data, and are not among them. */
const GENERATED = new RegExp(
  [
    /(?:\/(?:private\/)?(?:tmp|var\/tmp|var\/folders|dev\/shm)|[A-Z]:\\\S*\\Temp)[\\/][^\s'"\])]*/,
    /\b\p{AHex}{8}(?:-\p{AHex}{4}){3}-\p{AHex}{12}\b/u,
    /\b[A-Z][a-z]{2},? (?:[A-Z][a-z]{2} \d\d|\d\d [A-Z][a-z]{2}) \d{4}/,
    /\d{4}-\d\d-\d\d|\d\d?\/\d\d?\/\d{4}|\d\d?:\d\d:\d\d(?:\.\d+)?(?: [AP]M)?/,
    /\d+(?:\.\d+)? ?ms\b|\d\.\d{6,}/,
    // A word with digits among its letters, a hexadecimal id, and a long number.
    /(?<![^\W_])(?=[a-zA-Z\d]{6})(?:[a-zA-Z]*\d+[a-zA-Z][a-zA-Z\d]*|(?:0x)?\p{AHex}{7,}(?![^\W_]))|\d{4,}/u,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gu',
);

type Key = (test: TestResult) => string | undefined;

const byName = ({ file, names }: TestResult) => `${file}\0${names.join('\0')}`;
const byNameAndStatus: Key = (test) => `${test.status}\0${byName(test)}`;
const byNameStatusAndBody: Key = (test) => test.digest && `${test.digest}\0${byNameAndStatus(test)}`;
const byShape: Key = ({ file, names }) => `${file}\0${names.join('\0').replace(GENERATED, '\x01')}`;
const byShapeAndStatus: Key = (test) => `${test.status}\0${byShape(test)}`;
const byPassingBody: Key = (test) => (test.status === 'passed' ? test.digest : undefined);

/** Pairs tests whose keys are equal, one with one and in their order. It gives the pairs, and the tests left over. */
function pairUp(before: TestResult[], after: TestResult[], keyOf: Key) {
  const waiting = new Map<string | undefined, TestResult[]>();
  for (const test of after.toReversed()) {
    const key = keyOf(test);
    if (key && !waiting.get(key)?.push(test)) waiting.set(key, [test]);
  }
  const pairs: TestPair[] = [];
  const unpaired: TestResult[] = [];
  for (const test of before) {
    const partner = waiting.get(keyOf(test))?.pop();
    if (partner) pairs.push({ before: test, after: partner });
    else unpaired.push(test);
  }
  const taken = new Set(pairs.map((pair) => pair.after));
  return { pairs, before: unpaired, after: after.filter((test) => !taken.has(test)) };
}

/** The surest likeness comes first, so that a test that kept its name is never taken for another. */
const SAME_TEST = [byNameStatusAndBody, byNameAndStatus, byName, byShapeAndStatus, byShape];

/** It goes by the tests alone. Whether each report is whole is the caller's question. */
export function compareReports(earlier: Pick<TestReport, 'tests'>, later: Pick<TestReport, 'tests'>): Comparison {
  let left = { before: earlier.tests, after: later.tests };
  const pairs = SAME_TEST.flatMap((keyOf) => {
    const found = pairUp(left.before, left.after, keyOf);
    left = found;
    return found.pairs;
  });

  const gone = [
    ...pairs.flatMap(({ before, after }): LostTest | [] =>
      after.status === 'passed' || (after.status === 'failed' && before.flaky)
        ? []
        : { before, now: after.status, after },
    ),
    ...left.before.map((before): LostTest => ({ before, now: 'missing' })),
  ].filter(({ before }) => before.status === 'passed');

  // The rows of a table share one body, so a row that fails is not made good by a new row that passes.
  const notRun = gone.filter(({ now }) => now !== 'failed').map(({ before }) => before);
  const moved = pairUp(notRun, left.after, byPassingBody);
  const found = new Set(moved.pairs.map(({ before }) => before));

  return {
    lost: gone.filter(({ before }) => !found.has(before)),
    added: moved.after,
    fixed: pairs.filter(({ before, after }) => before.status !== 'passed' && after.status === 'passed' && !after.flaky),
    renamed: moved.pairs,
    flaky: [
      ...later.tests.filter((test) => test.flaky),
      ...pairs.filter(({ before, after }) => before.flaky && !after.flaky).map(({ after }) => after),
    ],
  };
}

/** The report of a check's last try, in which a test that failed on an earlier try of the same code is flaky. */
export function afterRetries(earlier: TestReport[], last: TestReport): TestReport {
  const fixed = earlier.flatMap((report) => compareReports(report, last).fixed);
  const flaky = new Set(fixed.filter(({ before }) => before.status === 'failed').map(({ after }) => after));
  return { ...last, tests: last.tests.map((test) => (flaky.has(test) ? { ...test, flaky: true } : test)) };
}
