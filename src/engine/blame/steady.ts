/** Repeats a step that has failed, for as long as the rule of blame is in doubt about chance and collisions. */

import { blame, type FailedStep } from '../../core/blame.ts';
import { failedTests } from '../../core/proof/results/failures.ts';
import { titleOf } from '../../core/proof/results/report.ts';
import { listed, oneLine } from '../../core/text.ts';
import { firstFailure, hasPassed, type LocalRun } from '../../proof/checks.ts';
import { type Trial, type TrialWay, tryCommit } from '../delivery/trial.ts';
import type { ServedGoal } from '../supervisor/served-goal.ts';

export interface SteadyTrial extends Trial {
  /** What was seen of a failure that has stayed. `check` is unset for one of `setup` or `build`. */
  step?: FailedStep & { check?: LocalRun };
}

function testsFailedIn({ runs }: Trial) {
  const failed = firstFailure(runs);
  return failed ? failedTests(failed.report).map(titleOf) : [];
}

/** `attempt` makes the trial in a clean tree. It is given the run of a check that must now run alone. */
export async function steadily(
  served: ServedGoal,
  first: Trial,
  attempt: (again?: LocalRun) => Promise<Trial>,
): Promise<SteadyTrial> {
  const { run, session } = served;
  const failures = new Map<string, number>();
  let [reported, trial] = [first, first];
  while (trial.failure) {
    const failed = firstFailure(trial.runs);
    const check = failed?.tries ? failed : undefined;
    const name = check?.run.check ?? '';
    const { failures: own = 1, wasBeside = false } = check?.tries ?? {};
    failures.set(name, Math.max((failures.get(name) ?? 0) + 1, own) - Number(wasBeside));
    const step = {
      check,
      output: trial.failure.details,
      failures: failures.get(name) ?? 1,
      wasBeside,
      retries: session.config.checks?.[name]?.retries,
      isFlaky: served.knownRuns.flaky.has(name),
    };
    if (blame(step) === 'work') return { ...reported, step };
    const { summary } = trial.failure;
    const tests = oneLine(listed(testsFailedIn(trial), 3), 300);
    trial = await attempt(check);
    const passedAgain = check
      ? trial.runs.some((each) => each.run.check === name && hasPassed(each))
      : !trial.failure || !!firstFailure(trial.runs)?.tries;
    if (!passedAgain) continue;
    reported = trial;
    // What looks like a collision may have been chance too.
    served.knownRuns.flaky.add(name);
    const named = tests && ` What failed: ${tests}`;
    if (blame({ ...step, passedAgain }) === 'collision')
      run.clone.checkQueue.keepApart(name, ` It passed alone, so it may only be flaky.${named}`);
    else run.notice(`By chance, ${summary}. It passed on another try, so no agent is charged with that.${named}`);
  }
  return trial;
}

/** Tries a commit like `tryCommit`. It fails only for a reason that lasts. */
export async function trySteadily(
  served: ServedGoal,
  commit: string,
  checks: string[],
  signal?: AbortSignal,
  { first, ...way }: TrialWay & { first?: Trial } = {},
): Promise<SteadyTrial> {
  const attempt = (again?: LocalRun) => tryCommit(served, commit, checks, signal, { ...way, again });
  return steadily(served, first ?? (await attempt()), attempt);
}
