/** Whose fault a failure is. Work goes back to its agent only if this rule says `work`. */

import { type ErrorCode, kindOf } from './error-codes.ts';

/**
 * - `tip`: the commit that the work builds on fails by itself.
 * - `chance`: the same check passes on the same files.
 * - `collision`: it got in the way of another check that ran at the same time.
 */
export type Culprit = 'work' | 'tip' | 'chance' | 'collision' | 'machine' | 'remote' | 'nobody';

/** What has to be found out first: whether the step passes when it runs again and alone, or without the work. */
export type Experiment = 'try_again' | 'try_tip';

/** A check, `setup` or `build` that failed on some work, and what has been seen since. */
export interface FailedStep {
  output: string;
  /** How often it has failed on these files. A whole run beside another check does not count. */
  failures: number;
  /** Another check ran during its last failure. */
  wasBeside?: boolean;
  /** What the config sets for the check. */
  retries?: number;
  /** It has passed after a failure before, on any files. */
  isFlaky?: boolean;
  passedAgain?: boolean;
  /** Unset where there is no work to take away. */
  tip?: TipFacts;
}

export interface TipFacts {
  /** The step has passed on the tip before, on this machine. */
  hasPassed: boolean;
  /** It is a check of the whole Goal, and making it pass is not what the work is for. */
  shouldPass: boolean;
  /** None of the tests that failed is one that passed on the tip. */
  failsOnlyNewTests?: boolean;
  failsNow?: boolean;
}

const FAILURES_TO_BELIEVE = { steady: 2, flaky: 4 };

const IN_USE = /EADDRINUSE|address already in use|AddrInUse|port is already (?:allocated|in use)|database is locked/i;

/** `setup` installs what the work asks for, so its failure is judged as a step and not by its code. */
function blameError(code: ErrorCode): Culprit {
  const { fault, retry, stops } = kindOf({ code });
  if (code === 'tip_fails') return 'tip';
  if (fault === 'remote' || fault === 'forge') return 'remote';
  if (stops === 'state' || (fault === 'machine' && code !== 'setup_failed')) return 'machine';
  return code === 'interrupted' || (fault === 'nobody' && retry === 'now') ? 'nobody' : 'work';
}

export function blame(failure: FailedStep | { code: ErrorCode }): Culprit | Experiment {
  if ('code' in failure) return blameError(failure.code);
  const { output, failures, wasBeside, retries, isFlaky, passedAgain, tip } = failure;
  if (wasBeside && (passedAgain || IN_USE.test(output))) return 'collision';
  if (passedAgain) return 'chance';
  const enough = retries === undefined ? FAILURES_TO_BELIEVE[isFlaky ? 'flaky' : 'steady'] : retries + 1;
  if (wasBeside || failures < enough) return 'try_again';
  if (!tip || (tip.hasPassed ? tip.failsOnlyNewTests : !tip.shouldPass)) return 'work';
  if (tip.failsNow === undefined) return 'try_tip';
  if (!tip.failsNow) return 'work';
  return tip.hasPassed ? 'machine' : 'tip';
}
