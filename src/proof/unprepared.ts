import { createHash } from 'node:crypto';
import { tailOf } from '../system/log-file.ts';
import { preparationFailure } from '../workspace/installs/setup.ts';
import type { LocalRun } from './checks.ts';

/** The run of a check that could not start, since `setup` or `build` failed. Any other error is thrown again. */
export function unpreparedRun(check: string, error: unknown): LocalRun {
  const failure = preparationFailure(error);
  if (!failure) throw error;
  const { summary, details: output, log } = failure;
  const tail = tailOf(log, 30);
  const run = {
    check,
    result: 'failed',
    summary: `check ${check} failed: ${summary}`,
    digest: createHash('sha256').update(tail).digest('hex'),
    output,
    log,
  } as const;
  const problem = { kind: 'load_failed', cause: 'compile', message: summary } as const;
  return { run, report: { runners: [], tests: [], problems: [problem] }, log, tail, ms: 0 };
}
