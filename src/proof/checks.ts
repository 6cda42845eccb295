import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { relative } from 'node:path';
import { timeoutOf } from '../core/checks.ts';
import { invalid } from '../core/errors.ts';
import type { CheckRun } from '../core/evidence.ts';
import type { CheckConfig } from '../core/model.ts';
import { afterRetries } from '../core/proof/results/compare.ts';
import { failedTests, failuresIn } from '../core/proof/results/failures.ts';
import { selectionOf } from '../core/proof/results/noticing.ts';
import { isWhole, type SelectedTests, showsPass, type TestReport, titleOf } from '../core/proof/results/report.ts';
import { listed, oneLine } from '../core/text.ts';
import { failureLines } from '../system/failure-lines.ts';
import { tailOf } from '../system/log-file.ts';
import { oneAtATime } from '../system/one-at-a-time.ts';
import { isWithin } from '../system/paths.ts';
import type { Checkout } from '../workspace/checkout.ts';

export interface LocalRun {
  run: CheckRun;
  /** The result of each test. It stays on this machine. */
  report: TestReport;
  /** The log's path and its last lines. They stay on this machine. */
  log: string;
  tail: string;
  /** How long its last try took. */
  ms: number;
}

const FAILURE_BYTES = 900;

/** Checks that are marked `exclusive` wait for each other here, whichever work tree they run in. */
const exclusively = oneAtATime();

/** How a check runs for a trial. */
export interface TrialOptions {
  /** It goes into the name of the log. */
  purpose?: string;
  /** Run only these tests, once. The report then tells how they did, and `run.result` does not. */
  only?: SelectedTests[];
  /** A failure is expected, and is not tried again. */
  once?: boolean;
  /** A shorter limit than the check's own. */
  timeoutMs?: number;
}

interface Place extends TrialOptions {
  top: string;
  log: string;
}

async function runOnce({ launcher, signal }: Checkout, check: CheckConfig, { top, log, only, ...place }: Place) {
  // Most calls of loopx run no check, and must not wait for these to load.
  const [{ prepareCapture }, { maskerFor }] = await Promise.all([
    import('./results/capture.ts'),
    import('../exec/output/mask.ts'),
  ]);
  const purpose = { role: 'check', keep: check.env } as const;
  const env = launcher.environment(purpose);
  const { run, report } = check;
  const capture = prepareCapture({ run, report, top, only, env, mask: maskerFor(env, launcher.secrets) });
  try {
    const { variables, folder } = capture;
    const timeoutMs = Math.min(timeoutOf(check), place.timeoutMs ?? Number.POSITIVE_INFINITY);
    const start = Date.now();
    const exit = await launcher.run({
      ...purpose,
      run,
      variables,
      reach: { write: [folder] },
      cwd: top,
      log,
      timeoutMs,
      signal,
    });
    signal?.throwIfAborted();
    return { ...exit, ms: Date.now() - start, report: capture.read() };
  } finally {
    capture.remove();
  }
}

const MOST_FLAKY = 20;

/** Whether the few tests that failed pass when they run again by themselves. */
async function mayBeFlaky(checkout: Checkout, check: CheckConfig, place: Place, report: TestReport, title: string) {
  const failed = failedTests(report);
  if (failed.length === 0 || failed.length > MOST_FLAKY || !isWhole(report)) return false;
  const only = selectionOf(failed);
  return (
    !only ||
    showsPass((await runOnce(checkout, check, { ...place, only, log: checkout.newLog(`${title}.again`) })).report)
  );
}

/** Runs a check until it passes or has used up its retries. Unless it names their number, it has one for flaky tests. */
async function tryCheck(checkout: Checkout, check: CheckConfig, place: Place, title: string) {
  const earlier: TestReport[] = [];
  for (let tries = 1; ; tries++) {
    const { report, ...exit } = await runOnce(checkout, check, place);
    const isLast =
      exit.ok ||
      place.once ||
      place.only ||
      tries > (check.retries ?? 1) ||
      (check.retries === undefined && !(await mayBeFlaky(checkout, check, place, report, title)));
    if (isLast) return { ...exit, tries, report: afterRetries(earlier, report) };
    earlier.push(report);
  }
}

/** The failed tests with their messages. If the report names none, the log has to tell. */
function failureOf(report: TestReport, log: string): string {
  if (failedTests(report).length > 0) return failuresIn(report, FAILURE_BYTES);
  const problems = failuresIn(report, FAILURE_BYTES / 3);
  return [failureLines(log, FAILURE_BYTES - Buffer.byteLength(problems)), problems].filter(Boolean).join('\n');
}

/** Runs one check of the config file, in the work tree or a trial tree. The caller has made sure that it is the pinned one. */
export async function runCheck(
  checkout: Checkout,
  name: string,
  trial?: TrialOptions & { folder: string },
): Promise<LocalRun> {
  const check = checkout.config.checks?.[name];
  const { top } = checkout.repo;
  if (!check || !top) throw invalid('unknown_check', `.loopx/config.yaml defines no check named "${name}".`);
  const title = `check-${name}${trial?.purpose ? `.${trial.purpose}` : ''}`;
  const log = checkout.newLog(title);
  const attempt = () => tryCheck(checkout, check, { ...trial, top: trial?.folder ?? top, log }, title);
  const { ok, how, tries, report, ms } = await (check.exclusive ? exclusively(attempt) : attempt());
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(log)) hash.update(chunk);
  const flaky = oneLine(listed(report.tests.filter((test) => test.flaky).map(titleOf), 3), 300) || 'it';
  const repeats = tries === 1 ? '' : ok ? ` on try ${tries}, so ${flaky} is flaky` : ` on the last of ${tries} tries`;
  const run: CheckRun = {
    check: name,
    result: ok ? 'passed' : 'failed',
    summary: `check ${name} ${ok ? 'passed' : `failed: it ${how}`}${repeats}`,
    digest: hash.digest('hex'),
    ...(!ok && { output: failureOf(report, log), log: isWithin(top, log) ? relative(top, log) : log }),
  };
  return { run, report, log, tail: tailOf(log, 30), ms };
}

export async function runChecks(checkout: Checkout, names: string[]): Promise<LocalRun[]> {
  const runs: LocalRun[] = [];
  for (const name of names) runs.push(await runCheck(checkout, name));
  return runs;
}

/** The part of each run that goes into the state. */
export const resultsOf = (runs: LocalRun[]) => runs.map(({ run }) => run);

export const hasPassed = ({ run }: LocalRun) => run.result === 'passed';

export const firstFailure = (runs: LocalRun[]) => runs.find(({ run }) => run.result === 'failed');
