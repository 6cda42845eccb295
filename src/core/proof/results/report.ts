/** What one run of a check says about each of its tests. */

export const RUNNERS = ['node:test', 'vitest', 'jest', 'mocha', 'pytest', 'go test', 'cargo test', 'junit'] as const;
export type Runner = (typeof RUNNERS)[number];

export const STATUSES = ['passed', 'failed', 'skipped'] as const;
export type TestStatus = (typeof STATUSES)[number];

/**
 * Why a test failed, or a file did not load.
 * - `assertion`: the code ran, and gave something that the test did not expect.
 * - `missing`: a file, module or name does not exist.
 * - `compile`: the code does not parse or compile for another reason.
 * - `subtest`: a test inside this one failed, and has a result of its own.
 * - `error`: anything else, such as an exception or a timeout.
 */
export const CAUSES = ['assertion', 'missing', 'compile', 'subtest', 'error'] as const;
export type Cause = (typeof CAUSES)[number];

export interface TestResult {
  runner: Runner;
  /** From the top of the work tree, with forward slashes. It is empty where the runner names no file. */
  file: string;
  /** The groups that the test is in, outermost first, and then its own name. */
  names: string[];
  status: TestStatus;
  line?: number;
  /** It passed only on one of the runner's own retries. */
  flaky?: boolean;
  /** A failed test has these two. */
  cause?: Cause;
  message?: string;
  /** Of the test's body, where its source has been read. */
  digest?: string;
  /** Whether that body holds an assertion. */
  asserts?: boolean;
}

/**
 * Why a report does not tell about every test.
 * - `missing`: no known runner ran, or a file that `report` names was not written.
 * - `cut_short`: a runner ended before its tests did.
 * - `load_failed`: a file did not load or compile, or something failed outside any test.
 */
export const PROBLEM_KINDS = ['missing', 'cut_short', 'load_failed', 'huge', 'malformed'] as const;

export interface ReportProblem {
  kind: (typeof PROBLEM_KINDS)[number];
  message: string;
  runner?: Runner;
  file?: string;
  /** A problem of the kind `load_failed` has one. */
  cause?: Cause;
}

export interface TestReport {
  /** The runners that started. */
  runners: Runner[];
  tests: TestResult[];
  problems: ReportProblem[];
}

/** A test file, or with `names` one test or group in it. */
export interface SelectedTests {
  file: string;
  names?: string[];
}

/** Whether the report tells about every test that the check has. */
export const isWhole = (report: TestReport) => report.problems.length === 0;

/** Whether the report is whole, some test passed, and none failed. */
export const showsPass = (report: TestReport) =>
  isWhole(report) &&
  report.tests.some(({ status }) => status === 'passed') &&
  report.tests.every(({ status }) => status !== 'failed');

/** A test's name for a person, such as "test/sum.js > sum > adds". */
export const titleOf = ({ file, names }: Pick<TestResult, 'file' | 'names'>) =>
  [file, ...names].filter(Boolean).join(' > ');
