/** Reads the files in which the runners recorded their results. The check could have written anything there. */

import { globSync } from 'tinyglobby';
import { CAUSES, PROBLEM_KINDS, RUNNERS, type Runner, STATUSES } from '../../core/proof/results/report.ts';
import type { RecordedProblem, RecordedTest, RecordLine } from './records.ts';
import { bytesIn, MOST_REPORT_BYTES, readSmallFile, TOO_LARGE } from './small-file.ts';

/** What one run of one runner gave. */
export interface RunnerOutput {
  runner?: Runner;
  tests: RecordedTest[];
  problems: RecordedProblem[];
}

type Fields = Record<string, unknown>;

const isText = (value: unknown) => typeof value === 'string';
const isOneOf = (values: readonly unknown[], value: unknown) => values.includes(value);

const hasSoundDetails = ({ file = '', message = '', cause = 'error', otherwise = 'error' }: Fields) =>
  isText(file) && isText(message) && isOneOf(CAUSES, cause) && isOneOf(CAUSES, otherwise);

const isTest = (test: Fields) =>
  hasSoundDetails(test) &&
  isOneOf(STATUSES, test.status) &&
  Array.isArray(test.names) &&
  test.names.every(isText) &&
  Number.isInteger(test.line ?? 0);

const isProblem = (problem: Fields) =>
  hasSoundDetails(problem) && isOneOf(PROBLEM_KINDS, problem.kind) && isText(problem.message);

function parseLine(text: string): RecordLine | undefined {
  try {
    const line = JSON.parse(text);
    if ('start' in line) return isOneOf(RUNNERS, line.start) && hasSoundDetails(line) ? line : undefined;
    if ('test' in line) return isTest(line.test) ? line : undefined;
    if ('problem' in line) return isProblem(line.problem) ? line : undefined;
    return line.end === true ? line : undefined;
  } catch {
    return undefined;
  }
}

function parseRecords(text = ''): RunnerOutput {
  // What follows the last line feed is a line that the runner did not finish.
  const [first, ...lines] = text.split('\n').slice(0, -1).map(parseLine);
  if (!first || !('start' in first) || !lines.every((line) => line !== undefined))
    return { tests: [], problems: [{ kind: 'malformed', message: "A runner's results were damaged." }] };
  const problems = lines.flatMap((line) => ('problem' in line ? line.problem : []));
  if (!lines.some((line) => 'end' in line))
    problems.push({ kind: 'cut_short', file: first.file, message: `${first.start} ended before its tests did.` });
  return { runner: first.start, tests: lines.flatMap((line) => ('test' in line ? line.test : [])), problems };
}

/** In the order in which the runners started. */
export function readRecords(folder: string): RunnerOutput[] {
  const files = globSync('*', { cwd: folder, absolute: true }).sort();
  if (bytesIn(files) > MOST_REPORT_BYTES) return [{ tests: [], problems: [{ kind: 'huge', message: TOO_LARGE }] }];
  return files.map((file) => parseRecords(readSmallFile(file)));
}
