import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { relative } from 'node:path';
import { blame } from '../core/blame.ts';
import { timeoutOf } from '../core/checks.ts';
import { invalid } from '../core/errors.ts';
import type { CheckRun } from '../core/evidence.ts';
import type { CheckConfig } from '../core/model.ts';
import { afterRetries } from '../core/proof/results/compare.ts';
import { failedTests, failuresIn } from '../core/proof/results/failures.ts';
import { selectionOf } from '../core/proof/results/noticing.ts';
import { isWhole, type SelectedTests, showsPass, type TestReport, titleOf } from '../core/proof/results/report.ts';
import { listed, oneLine } from '../core/text.ts';
import { keepFailedLog } from '../system/failed-logs.ts';
import { failureLines } from '../system/failure-lines.ts';
import { tailOf } from '../system/log-file.ts';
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
  /** Unset if it could not start. `wasBeside` says whether another check ran during its last try. */
  tries?: { count: number; failures: number; wasBeside: boolean };
}

const FAILURE_BYTES = 900;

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
  /** A run on the same files that failed. This one is a single further try, with no other check beside it. */
  again?: LocalRun;
}

interface Place extends TrialOptions {
  name: string;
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
    const launch = async () => {
      const start = Date.now();
      const reach = { write: [folder] };
      const exit = await launcher.run({ ...purpose, run, variables, reach, cwd: top, log, timeoutMs, signal });
      return { ...exit, ms: Date.now() - start };
    };
    const alone = check.exclusive || !!place.again;
    const queued = await launcher.policy.checkQueue?.run(place.name, { alone, signal }, launch);
    const exit = queued?.result ?? (await launch());
    signal?.throwIfAborted();
    return { ...exit, wasBeside: !!queued?.wasBeside, report: capture.read() };
  } finally {
    await capture.remove();
  }
}

const MOST_FLAKY = 20;

/**
 * Runs the few tests that failed again by themselves, and says whether all may be flaky and which have passed. Unset if
 * the report names no such few.
 */
async function secondLook(checkout: Checkout, check: CheckConfig, place: Place, report: TestReport, title: string) {
  const failed = failedTests(report);
  if (failed.length === 0 || failed.length > MOST_FLAKY || !isWhole(report)) return undefined;
  const only = selectionOf(failed);
  if (!only) return { mayBeFlaky: true, passed: [] };
  const { report: again } = await runOnce(checkout, check, { ...place, only, log: checkout.newLog(`${title}.again`) });
  // Two tests may have one title.
  const failing = failedTests(again).map(titleOf);
  const passed = again.tests.filter(({ status }) => status === 'passed').map(titleOf);
  return { mayBeFlaky: showsPass(again), passed: passed.filter((each) => !failing.includes(each)) };
}

/** A run whose output shows that it collided with another tells nothing, and is made again alone. */
async function runUndisturbed(checkout: Checkout, check: CheckConfig, place: Place, title: string) {
  const result = await runOnce(checkout, check, place);
  const { ok, wasBeside, report } = result;
  if (ok || !wasBeside) return result;
  const output = `${failureOf(report, place.log)}\n${tailOf(place.log, 30)}`;
  if (blame({ output, wasBeside, failures: 1 }) !== 'collision') return result;
  checkout.launcher.policy.checkQueue?.keepApart(place.name);
  return runOnce(checkout, check, { ...place, log: checkout.newLog(title) });
}

/** Runs a check until it passes or has used up its retries. Unless it names their number, it has one for flaky tests. */
async function tryCheck(checkout: Checkout, check: CheckConfig, place: Place, title: string) {
  const { again } = place;
  // A failure beside another check may be no fault of any test.
  const earlier = again && !again.tries?.wasBeside ? [again.report] : [];
  for (let count = earlier.length ? (again?.tries?.count ?? 1) + 1 : 1; ; count++) {
    const { report, wasBeside, ...exit } = await runUndisturbed(checkout, check, place, title);
    const mayRetry = !(exit.ok || place.once || place.only || again) && count <= (check.retries ?? 1);
    const look = mayRetry && check.retries === undefined && (await secondLook(checkout, check, place, report, title));
    const retries = mayRetry && (look === false || look?.mayBeFlaky);
    const failures = count - Number(exit.ok) + Number(mayRetry && retries === false);
    const [tries, passedSince] = [{ count, failures, wasBeside }, look ? look.passed : []];
    if (!retries) return { ...exit, tries, passedSince, report: afterRetries(earlier, report) };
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
  trial?: TrialOptions & { folder?: string },
): Promise<LocalRun> {
  const check = checkout.config.checks?.[name];
  const { top } = checkout.repo;
  if (!check || !top) throw invalid('unknown_check', `.loopx/config.yaml defines no check named "${name}".`);
  const title = `check-${name}${trial?.purpose ? `.${trial.purpose}` : ''}`;
  const place = { ...trial, name, top: trial?.folder ?? top, log: checkout.newLog(title) };
  const { ok, how, tries, passedSince, report, ms } = await tryCheck(checkout, check, place, title);
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(place.log)) hash.update(chunk);
  const digest = hash.digest('hex');
  // Only a failure of the code as it is goes on record. The judge's trials are meant to fail.
  const isOnRecord = !ok && (!trial?.purpose || trial.purpose === 'alone');
  const log = isOnRecord ? keepFailedLog(place.log, digest) : place.log;
  const flaky = oneLine(listed(report.tests.filter((test) => test.flaky).map(titleOf), 3), 300) || 'it';
  const { count } = tries;
  const repeats = count === 1 ? '' : ok ? ` on try ${count}, so ${flaky} is flaky` : ` on the last of ${count} tries`;
  // A test that failed only by chance would send the agent after the wrong fault.
  const lasting = report.tests.filter((test) => test.status !== 'failed' || !passedSince.includes(titleOf(test)));
  const run: CheckRun = {
    check: name,
    result: ok ? 'passed' : 'failed',
    summary: `check ${name} ${ok ? 'passed' : `failed: it ${how}`}${repeats}`,
    digest,
    ...(!ok && {
      output: failureOf({ ...report, tests: lasting }, log),
      log: isWithin(top, log) ? relative(top, log) : log,
    }),
  };
  return { run, report, log, tail: tailOf(log, 30), ms, tries };
}

export async function runChecks(checkout: Checkout, names: string[]): Promise<LocalRun[]> {
  const runs: LocalRun[] = [];
  for (const name of names) runs.push(await runCheck(checkout, name));
  return runs;
}

/** The part of each run that goes into the state. */
export const resultsOf = (runs: LocalRun[]) => runs.map(({ run }) => run);

export const hasPassed = ({ run }: LocalRun) => run.result === 'passed';

/** What a person is shown of a failed check: its failed tests, since its last lines may all be about others. */
export const shownOutput = ({ run, report, tail }: LocalRun) => (failedTests(report).length && run.output) || tail;

export const firstFailure = (runs: LocalRun[]) => runs.find(({ run }) => run.result === 'failed');
