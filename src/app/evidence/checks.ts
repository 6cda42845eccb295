import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { timeoutOf } from '../../core/checks.ts';
import { invalid } from '../../core/errors.ts';
import type { CheckRun } from '../../core/evidence.ts';

import { runCommand, tailOf } from '../../system/process.ts';
import type { Session } from '../session/session.ts';

export interface LocalRun {
  run: CheckRun;
  /** The log's path and its last lines. They stay on this machine. */
  log: string;
  tail: string;
}

const checkLogName = (name: string) => `logs/check-${encodeURIComponent(name)}.log`;

/** Runs one check of the config file in the work tree. The caller has made sure that it is the pinned one. */
export async function runCheck(session: Session, name: string): Promise<LocalRun> {
  const { env, signal, sandbox } = session.options;
  const check = session.config.checks?.[name];
  if (!check || !session.repo.top)
    throw invalid('unknown_check', `.loopx/config.yaml defines no check named "${name}".`);
  const log = session.local.writeText(checkLogName(name), '');
  const { ok, how } = await runCommand({
    run: check.run,
    under: sandbox,
    cwd: session.repo.top,
    env,
    log,
    timeoutMs: timeoutOf(check),
    signal,
  });
  signal?.throwIfAborted();
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(log)) hash.update(chunk);
  const run: CheckRun = {
    check: name,
    result: ok ? 'passed' : 'failed',
    summary: `check ${name} ${ok ? 'passed' : `failed: it ${how}`}`,
    digest: hash.digest('hex'),
  };
  return { run, log, tail: tailOf(log, 30) };
}

export async function runChecks(session: Session, names: string[]): Promise<LocalRun[]> {
  const runs: LocalRun[] = [];
  for (const name of names) runs.push(await runCheck(session, name));
  return runs;
}

/** The part of each run that goes into the state. */
export const resultsOf = (runs: LocalRun[]) => runs.map(({ run }) => run);
