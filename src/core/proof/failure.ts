/** What the next attempt is told about a check that failed. */

import type { ErrorCode } from '../error-codes.ts';
import type { CheckRun } from '../evidence.ts';

/** Why work that was submitted did not pass. Unlike a refusal, it is recorded. */
export interface Failure {
  code: ErrorCode;
  message: string;
  /** Lines of output. They go into the Todo's note, and not into commit messages. */
  details?: string;
  /** Where the whole output is, on the machine that ran the checks. */
  logs?: string[];
}

export const logLines = (logs: string[] = []) => logs.map((log) => `The whole log: ${log}`);

/** For a person who watches. The message about a check has only its exit code, and its details name the tests. */
export const linesOfFailure = ({ code, message, details }: Failure): string[] =>
  [message, ...(code === 'validation_failed' && details ? [details] : [])].join('\n').split('\n');

/** Nothing, if every run passed. */
export function failureOfRuns(runs: CheckRun[]): Failure | undefined {
  const failed = runs.filter((run) => run.result === 'failed');
  if (failed.length === 0) return undefined;
  const logs = failed.flatMap(({ output, log }) => (output && log) || []);
  return {
    code: 'validation_failed',
    message: `${failed.map((run) => run.summary).join('; ')}.`,
    details: failed.flatMap(({ output }) => output || []).join('\n') || undefined,
    logs: logs.length ? logs : undefined,
  };
}
