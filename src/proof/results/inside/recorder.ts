/** Records one run of a test runner. This folder is bundled apart from loopx, and runs in the check's own processes. */

import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Runner } from '../../../core/proof/results/report.ts';
import {
  RECORDS,
  type RecordedProblem,
  type RecordedTest,
  type RecordLine,
  SETTINGS,
  type Settings,
} from '../records.ts';

/** The bundles are written to the top of the capture's folder. */
export const FOLDER = __dirname;

/** More than any secret and the part of a message that is kept, so that no secret is cut in two before it is masked. */
const MESSAGE_LENGTH = 20_000;

/** Taken before any test can replace them with mocks. */
const [append, toJson, now] = [appendFileSync, JSON.stringify, process.hrtime.bigint];

export const readSettings = (): Settings => JSON.parse(readFileSync(join(FOLDER, SETTINGS), 'utf8'));

export type Recorder = ReturnType<typeof startRecording>;

/** `file` is the test file, for a runner that gives each one a process. */
export function startRecording(runner: Runner, file?: string) {
  const path = join(FOLDER, RECORDS, `${String(now()).padStart(24, '0')}-${process.pid}`);
  let isBroken = false;
  const write = (line: RecordLine) => {
    try {
      if (!isBroken) append(path, `${toJson(line)}\n`);
    } catch {
      // The tests go on. The record gets no end, and so counts as cut short.
      isBroken = true;
    }
  };
  write({ start: runner, file });
  return {
    test: (test: RecordedTest) => write({ test: { ...test, message: test.message?.slice(0, MESSAGE_LENGTH) } }),
    problem: (problem: RecordedProblem) =>
      write({ problem: { ...problem, message: problem.message.slice(0, MESSAGE_LENGTH) } }),
    end: () => write({ end: true }),
  };
}

/** A test's own message takes the place of node:assert's, which would have shown that a name is missing. */
function hiddenValue({ generatedMessage, operator, actual }: Record<string, unknown>): string {
  const isHidden = generatedMessage === false && /^(==|!=|(not)?(deep)?(strict)?equal)$/i.test(String(operator));
  return isHidden && [undefined, 'undefined', false].some((value) => value === actual) ? `\nIt got ${actual}.` : '';
}

/** Whatever was thrown, as "Name: message". */
export function errorText(thrown: unknown): string {
  const { name, message } = Object(thrown);
  if (typeof message === 'string')
    return typeof name === 'string' ? `${name}: ${message}${hiddenValue(Object(thrown))}` : message;
  return typeof thrown === 'object' && thrown ? 'An object was thrown that is not an error.' : String(thrown);
}
