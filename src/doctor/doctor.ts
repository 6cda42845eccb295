import { existsSync } from 'node:fs';
import type { SessionOptions } from '../app/session/session.ts';
import { OLD_RUNNER_CURE, oldRunnerFault } from '../app/state/old-runner.ts';
import { LoopxError } from '../core/errors.ts';
import { unique } from '../core/model.ts';
import { giteaChecks } from '../forge/gitea/doctor.ts';
import { githubChecks } from '../forge/github/setup/doctor.ts';
import { Git } from '../git/git.ts';
import { openSession } from '../open.ts';
import * as checks from './checks.ts';
import { asksForRepair, type DoctorInput, repair } from './repair.ts';
import { checkSandbox } from './sandbox.ts';

export type { DoctorInput };

export interface Check extends checks.Finding {
  name: string;
}

export interface Diagnosis {
  /** False when a check fails. A warning does not. */
  ok: boolean;
  changed: boolean;
  repairs: string[];
  checks: Check[];
  error?: { code: 'doctor_failed'; message: string; next: string[] };
}

/** Runs the checks in order, leaving out those that rest on one that failed. */
async function examine(options: SessionOptions): Promise<Check[]> {
  const found: Check[] = [];
  const passes = async (name: string, check: () => Promise<checks.Finding | undefined>) => {
    const finding = await check().catch((error) =>
      error instanceof LoopxError ? checks.failure(error) : Promise.reject(error),
    );
    if (finding) found.push({ name, ...finding });
    return finding?.status !== 'fail';
  };
  const git = new Git(options.cwd, options.env, { silenceMs: 0 });
  if (existsSync(options.cwd) && !(await passes('git', () => checks.checkGit(git)))) return found;
  const session = await openSession(options).catch((error) =>
    error instanceof LoopxError ? error : Promise.reject(error),
  );
  if (session instanceof LoopxError)
    return [...found, { name: session.facts.file ? 'config' : 'repository', ...checks.failure(session) }];

  const writable = await passes('repository', () => checks.checkStorage(session));
  await passes('config', () => checks.checkConfig(session));
  await passes('sandbox', () => checkSandbox(session));
  const hasIdentity = await passes('identity', () => checks.checkIdentity(session));
  if (!writable || !(await passes('branch', () => checks.checkBranch(session)))) return found;
  if (hasIdentity) await passes('signing', () => checks.checkSigning(session));
  await passes('clock', () => checks.checkClock(session));
  await passes('push', () => checks.checkPush(session));
  if (await passes('state', () => checks.checkState(session))) await passes('checks', () => checks.checkPins(session));
  await passes('github', async () => void found.push(...(await githubChecks(session))));
  await passes('gitea', async () => void found.push(...(await giteaChecks(session))));
  // GitHub's own view of the workflow is the better one, where it could be had.
  const oldRunner = !found.some(({ name }) => name === 'workflow') && oldRunnerFault(session);
  if (oldRunner) found.push({ name: 'workflow', status: 'warn', message: oldRunner, next: OLD_RUNNER_CURE });
  return found;
}

/**
 * Checks the set-up and the state, and gives the cure for each fault. It repairs only what `input` asks for.
 * It takes options and no session, since a fault may be the reason that none opens.
 */
export async function doctor(options: SessionOptions, input: DoctorInput = {}): Promise<Diagnosis> {
  const repaired = asksForRepair(input)
    ? await repair(await openSession(options), input)
    : { changed: false, repairs: [] };
  const found = await examine(options);
  const failed = found.filter(({ status }) => status === 'fail');
  if (failed.length === 0) return { ok: true, ...repaired, checks: found };
  const message = failed.map((check) => `${check.name}: ${check.message}`).join('\n');
  const next = unique(failed.flatMap((check) => check.next));
  return { ok: false, ...repaired, checks: found, error: { code: 'doctor_failed', message, next } };
}
