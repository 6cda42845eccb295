import { LoopxError } from '../../core/errors.ts';
import type { LocalRun } from '../../proof/checks.ts';
import { runCheck } from '../../proof/checks.ts';
import { failureLines } from '../../system/failure-lines.ts';
import type { ServedGoal } from '../supervisor/served-goal.ts';

/** The name of the work tree in which commits are tried before they are delivered. */
export const TRIAL_TREE = 'landing';

export interface Trial {
  runs: LocalRun[];
  /** What failed, as part of a sentence, and the lines of output that name the failure. */
  failure?: { summary: string; details: string };
}

/** Runs `setup` and checks on a commit, in a work tree in which no agent has been. It stops at the first failure. */
export async function tryCommit(
  served: ServedGoal,
  commit: string,
  checks: string[],
  signal = served.run.signal,
): Promise<Trial> {
  const runs: LocalRun[] = [];
  if (checks.length === 0 && !served.session.config.setup) return { runs };
  const tree = await served.tree(TRIAL_TREE, commit);
  await tree.checkOut(commit);
  const failedSetup = await tree
    .prepare(signal)
    .catch((error: unknown) =>
      error instanceof LoopxError && error.code === 'setup_failed' ? error : Promise.reject(error),
    );
  if (failedSetup) {
    const summary = failedSetup.message.replace(/^The /, 'the ').replace(/\.$/, '');
    return { runs, failure: { summary, details: failureLines(String(failedSetup.facts.log)) } };
  }
  for (const name of checks) {
    const result = await runCheck(tree.checkout(signal), name);
    runs.push(result);
    if (result.run.result === 'failed')
      return { runs, failure: { summary: result.run.summary, details: result.run.output ?? '' } };
  }
  return { runs };
}
