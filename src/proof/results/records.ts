/**
 * The folder that loopx shares with the code in `inside/`, which runs in the check's own processes. Each run of a
 * test runner appends lines of JSON to a file of its own in `RECORDS`.
 */

import type { Cause, ReportProblem, Runner, SelectedTests, TestResult } from '../../core/proof/results/report.ts';

export const SETTINGS = 'settings.json';
export const RECORDS = 'records';
export const PRELOAD = 'preload.cjs';
export const WRAPPER = 'wrapper.cjs';
/** The folders that are put first on PATH and on PYTHONPATH. */
export const PROGRAMS = 'bin';
export const PYTHON = 'python';

/** Every path in the folder's files is absolute. */
export interface Settings {
  top: string;
  only?: SelectedTests[];
}

/** Without a `cause`, the message decides. `otherwise` is the cause if the message gives none. */
export interface Failed {
  message?: string;
  cause?: Cause;
  otherwise?: Cause;
}

export type RecordedTest = Pick<TestResult, 'file' | 'names' | 'status' | 'line' | 'flaky'> & Failed;
export type RecordedProblem = Pick<ReportProblem, 'kind' | 'file' | 'message'> & Failed;

/** A file that lacks the last of these was cut short. */
export type RecordLine =
  { start: Runner; file?: string } | { test: RecordedTest } | { problem: RecordedProblem } | { end: true };

/** What is added to NODE_OPTIONS. Node reads quotes and backslashes there as JSON does. */
export const preloadOption = (preload: string) => `--require ${JSON.stringify(preload)}`;
