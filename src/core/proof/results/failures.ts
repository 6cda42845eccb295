/** What an agent or a person is told about the failures in a report. */

import { clip, oneLine, plural } from '../../text.ts';
import { type ReportProblem, type TestReport, type TestResult, titleOf } from './report.ts';

const LEAST_FOR_EACH = 150;
const ROOM_FOR_COUNT = 30;

const PROBLEMS: Record<ReportProblem['kind'], string> = {
  missing: 'No report',
  cut_short: 'Cut short',
  load_failed: 'Failed outside a test',
  huge: 'Report too large',
  malformed: 'Report unreadable',
};

export const problemText = ({ kind, file, message }: ReportProblem) =>
  `${PROBLEMS[kind]}: ${file ? `${file}: ` : ''}${message}`;

function testText({ file, line, names, message }: TestResult): string {
  const title = oneLine(titleOf({ file: file && line ? `${file}:${line}` : file, names }), 200);
  return `Failed: ${title}${message ? `: ${message}` : ''}`;
}

/** The tests that failed for a reason of their own. */
export const failedTests = (report: TestReport) =>
  report.tests.filter(({ status, cause }) => status === 'failed' && cause !== 'subtest');

function within(text: string, mostBytes: number): string {
  let line = oneLine(text, mostBytes);
  while (new TextEncoder().encode(line).length > mostBytes) line = clip(line, Math.floor(line.length * 0.9));
  return line;
}

/**
 * A line for each failed test and each problem, as many as fit, and a count of the rest. It is empty if the report
 * shows no failure, as when a linter failed after the tests had passed.
 */
export function failuresIn(report: TestReport, mostBytes: number): string {
  // A check need not run tests at all, so it is no failure that no runner started.
  const problems = report.problems.filter(({ kind, file }) => kind !== 'missing' || file);
  const all = [...new Set([...failedTests(report).map(testText), ...problems.map(problemText)])];
  const room = mostBytes - ROOM_FOR_COUNT;
  const shown = all.slice(0, Math.max(1, Math.floor(room / LEAST_FOR_EACH)));
  const lines = shown.map((text) => within(text, Math.floor(room / shown.length) - 1));
  if (all.length > shown.length) lines.push(`and ${plural(all.length - shown.length, 'more failure')}`);
  return lines.join('\n');
}
