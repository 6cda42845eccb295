import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { relative } from 'node:path';
import { timeoutOf } from '../core/checks.ts';
import { invalid } from '../core/errors.ts';
import type { CheckRun } from '../core/evidence.ts';
import type { CheckConfig } from '../core/model.ts';
import { failureLines } from '../system/failure-lines.ts';
import { tailOf } from '../system/log-file.ts';
import { oneAtATime } from '../system/one-at-a-time.ts';
import { isWithin } from '../system/paths.ts';
import type { Checkout } from '../workspace/checkout.ts';

export type NamedCheck = [name: string, check: CheckConfig];

export interface LocalRun {
  run: CheckRun;
  /** The log's path and its last lines. They stay on this machine. */
  log: string;
  tail: string;
}

/** Checks that are marked `exclusive` wait for each other here, whichever work tree they run in. */
const exclusively = oneAtATime();

/** Runs a check until it passes or has used up its retries. */
async function tryCheck({ launcher, signal }: Checkout, check: CheckConfig, cwd: string, log: string) {
  const launch = {
    run: check.run,
    cwd,
    log,
    timeoutMs: timeoutOf(check),
    signal,
  };
  for (let tries = 1; ; tries++) {
    const exit = await launcher.run({ ...launch, role: 'check', keep: check.env });
    signal?.throwIfAborted();
    if (exit.ok || tries > (check.retries ?? 0)) return { ...exit, tries };
  }
}

/** Runs one check of the config file, in the work tree or a trial tree. The caller has made sure that it is the pinned one. */
export async function runCheck(
  checkout: Checkout,
  name: string,
  trial?: { folder: string; purpose: string },
): Promise<LocalRun> {
  const check = checkout.config.checks?.[name];
  const { top } = checkout.repo;
  if (!check || !top) throw invalid('unknown_check', `.loopx/config.yaml defines no check named "${name}".`);
  const log = checkout.newLog(`check-${name}${trial ? `.${trial.purpose}` : ''}`);
  const attempt = () => tryCheck(checkout, check, trial?.folder ?? top, log);
  const { ok, how, tries } = await (check.exclusive ? exclusively(attempt) : attempt());
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(log)) hash.update(chunk);
  const repeats = tries === 1 ? '' : ok ? ` on try ${tries}, so it is flaky` : ` on the last of ${tries} tries`;
  const run: CheckRun = {
    check: name,
    result: ok ? 'passed' : 'failed',
    summary: `check ${name} ${ok ? 'passed' : `failed: it ${how}`}${repeats}`,
    digest: hash.digest('hex'),
    ...(!ok && { output: failureLines(log), log: isWithin(top, log) ? relative(top, log) : log }),
  };
  return { run, log, tail: tailOf(log, 30) };
}

export async function runChecks(checkout: Checkout, names: string[]): Promise<LocalRun[]> {
  const runs: LocalRun[] = [];
  for (const name of names) runs.push(await runCheck(checkout, name));
  return runs;
}

/** The part of each run that goes into the state. */
export const resultsOf = (runs: LocalRun[]) => runs.map(({ run }) => run);

export const firstFailure = (runs: LocalRun[]) => runs.find(({ run }) => run.result === 'failed');
