/** What the next attempt is told about a check that failed. */

import type { ErrorCode } from '../error-codes.ts';
import type { CheckRun } from '../evidence.ts';
import { MARK } from '../stored-marks.ts';

/** Why work that was submitted did not pass. Unlike a refusal, it is recorded. */
export interface Failure {
  code: ErrorCode;
  message: string;
  /** Lines of output, and where the rest is. They go into the Todo's note, and not into commit messages. */
  details?: string;
}

export const failureText = ({ message, details }: Failure) => (details ? `${message}\n${details}` : message);

/** Nothing, if every run passed. */
export function failureOfRuns(runs: CheckRun[]): Failure | undefined {
  const failed = runs.filter((run) => run.result === 'failed');
  if (failed.length === 0) return undefined;
  const details = failed.flatMap(({ output, log }) => (output ? [output, ...(log ? [`${MARK.log}${log}`] : [])] : []));
  return {
    code: 'validation_failed',
    message: `${failed.map((run) => run.summary).join('; ')}.`,
    details: details.join('\n') || undefined,
  };
}
