import type { LoopxError } from '../../core/errors.ts';
import { filesOf } from '../../git/changes.ts';
import type { LocalRun } from '../../proof/checks.ts';
import { firstFailure, runCheck } from '../../proof/checks.ts';
import { runKey } from '../../proof/known-runs.ts';
import { keepPreparationLog, unpreparedRun } from '../../proof/unprepared.ts';
import type { Checkout } from '../../workspace/checkout.ts';
import { preparationFailure } from '../../workspace/installs/setup.ts';
import type { Preparing } from '../../workspace/work-tree.ts';
import type { ServedGoal } from '../supervisor/served-goal.ts';

export interface Trial {
  runs: LocalRun[];
  /** What failed, as part of a sentence, and the lines of output that name the failure. `error` is that of `setup` or `build`. */
  failure?: { summary: string; details: string; logs?: string[]; error?: LoopxError };
}

export interface TrialWay extends Pick<Preparing, 'largeFiles'> {
  /** Is shown the tree before the checks run. */
  look?: (checkout: Checkout) => Promise<void>;
  /** The run of a check that has just failed on this commit. That check now runs alone. */
  again?: LocalRun;
  /** Checks that have passed on these files run all the same, and nothing is remembered of that. */
  isAfresh?: boolean;
}

const wayOf = (name: string, again?: LocalRun) => (again?.run.check === name ? { again, purpose: 'alone' } : undefined);

export function trialOf(runs: LocalRun[]): Trial {
  const { run } = firstFailure(runs) ?? {};
  return {
    runs,
    failure: run && { summary: run.summary, details: run.output ?? '', logs: run.log ? [run.log] : undefined },
  };
}

/**
 * Runs `setup`, `build` and checks on a commit, in a clean tree. It stops at the first failure, and repeats no check that
 * has passed on the same files.
 */
export async function tryCommit(
  served: ServedGoal,
  commit: string,
  checks: string[],
  signal = served.run.signal,
  { look, again, isAfresh, largeFiles }: TrialWay = {},
): Promise<Trial> {
  const runs: LocalRun[] = [];
  const { knownRuns, session, git } = served;
  if (checks.length === 0 && !session.config.setup && !session.config.build) return { runs };
  const files = await filesOf(git, commit);
  const keyOf = (name: string) => runKey(session.config, name, files);
  const passed = checks.flatMap((name) => knownRuns.passed(keyOf(name)) ?? []);
  if (!look && !isAfresh && checks.length > 0 && passed.length === checks.length) return { runs: passed };
  const tryChecks = async (checkout: Checkout): Promise<Trial> => {
    await look?.(checkout);
    for (const name of checks) {
      const run = () => runCheck(checkout, name, wayOf(name, again));
      runs.push(await (isAfresh ? run() : knownRuns.once(keyOf(name), run)));
      if (firstFailure(runs)) break;
    }
    return trialOf(runs);
  };
  return served
    .inCleanTree(commit, { signal, largeFiles }, (tree) => tryChecks(tree.checkout(signal)))
    .catch((error: unknown) => {
      const failure = preparationFailure(error);
      if (!failure) throw error;
      const { log, ...why } = failure;
      return { runs, failure: { ...why, logs: [keepPreparationLog(log)] } };
    });
}

/**
 * Runs checks on a commit in a tree that is made for this alone, as a new clone would be. It has no cache, and no
 * dependency that was installed for another commit.
 */
export async function runInNewClone(
  served: ServedGoal,
  commit: string,
  checks: string[],
  how: Preparing,
  again?: LocalRun,
) {
  if (checks.length === 0) return [];
  const tree = served.tree('new-clone');
  try {
    await tree.checkOut(commit);
    await tree.prepare({ ...how, reinstalls: served.addedDependencies.all });
    const runs: LocalRun[] = [];
    for (const name of checks) runs.push(await runCheck(tree.checkout(how.signal), name, wayOf(name, again)));
    return runs;
  } catch (error) {
    return checks.map((name) => unpreparedRun(name, error));
  } finally {
    await tree.remove();
  }
}
