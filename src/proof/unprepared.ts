import { createHash } from 'node:crypto';
import { keepFailedLog } from '../system/failed-logs.ts';
import { tailOf } from '../system/log-file.ts';
import { preparationFailure } from '../workspace/installs/setup.ts';
import type { LocalRun } from './checks.ts';

const digestOf = (log: string) => createHash('sha256').update(tailOf(log, 30)).digest('hex');

/** Gives the path of a copy, which the next `setup` or `build` does not overwrite. */
export const keepPreparationLog = (log: string) => keepFailedLog(log, digestOf(log));

/**
 * The run of a check that could not start, since `setup` or `build` failed. Any other error is thrown again. The judge's
 * trials are meant to fail, so their logs are not kept.
 */
export function unpreparedRun(check: string, error: unknown, { isTrial = false } = {}): LocalRun {
  const failure = preparationFailure(error);
  if (!failure) throw error;
  const { summary, details: output } = failure;
  const log = isTrial ? failure.log : keepPreparationLog(failure.log);
  const tail = tailOf(log, 30);
  const run = {
    check,
    result: 'failed',
    summary: `check ${check} failed: ${summary}`,
    digest: digestOf(log),
    output,
    log,
  } as const;
  const problem = { kind: 'load_failed', cause: 'compile', message: summary } as const;
  return { run, report: { runners: [], tests: [], problems: [problem] }, log, tail, ms: 0 };
}
