/** A check that only the acceptance names may fail until its work is done. Once it passes, no change may break it. */

import { trySteadily } from '../blame/steady.ts';
import type { ServedGoal } from '../supervisor/served-goal.ts';
import { type Trial, tryCommit } from './trial.ts';

/**
 * Tries such checks on commits that are meant to follow `base`, oldest first. Gives the failure of one that fails on
 * the last of them, though it passed on an earlier one or on `base`.
 */
export async function findBrokenAcceptance(
  served: ServedGoal,
  checks: string[],
  { base, commits, signal }: { base: string; commits: string[]; signal: AbortSignal },
): Promise<Trial['failure']> {
  const trialOn = async (commit: string, check: string) => {
    const key = `${check} ${commit}`;
    const trial = served.acceptanceTrials.get(key) ?? (await tryCommit(served, commit, [check], signal));
    served.acceptanceTrials.set(key, trial);
    return trial;
  };
  const [last, ...earlier] = [base, ...commits].reverse();
  for (const check of checks) {
    const first = await trialOn(last as string, check);
    for (const commit of first.failure ? earlier : [])
      if (!(await trialOn(commit, check)).failure) {
        // The same commit may be offered again, and a failure by chance must not be remembered.
        served.acceptanceTrials.delete(`${check} ${last}`);
        const { failure: lasting } = await trySteadily(served, last as string, [check], signal, { first });
        if (lasting) return lasting;
        break;
      }
  }
  return undefined;
}
