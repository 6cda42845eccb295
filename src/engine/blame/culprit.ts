/** Finds out whether work fails for a fault of its own, of the tip that it builds on, or of the machine. */

import { blame, type TipFacts } from '../../core/blame.ts';
import { LoopxError } from '../../core/errors.ts';
import { getsRepair, requestTipRepair, type TipFailure } from '../../core/landing/failing-tip.ts';
import { compareReports } from '../../core/proof/results/compare.ts';
import { failedTests } from '../../core/proof/results/failures.ts';
import { oneLine } from '../../core/text.ts';
import { filesOf } from '../../git/changes.ts';
import { runKey } from '../../proof/known-runs.ts';
import type { CommonStart } from '../delivery/deliverer.ts';
import type { TrialWay } from '../delivery/trial.ts';
import type { ServedGoal } from '../supervisor/served-goal.ts';
import { type SteadyTrial, trySteadily } from './steady.ts';

export interface Suspects extends Pick<TrialWay, 'largeFiles'> {
  /** The commit that the work builds on. */
  tip: string;
  /** The work is meant to mend a tip that fails, or may happen to. */
  mayMendTip?: boolean;
  /** Where work does not land: gives what would be repaired if these checks failed on the tip, unless they are the job. */
  repairedAt?(checks: string[]): Promise<CommonStart | undefined>;
  signal: AbortSignal;
}

async function onGoalBranch({ run, session }: ServedGoal, id: string): Promise<CommonStart> {
  const branch = await session.peek((tx) => session.goal(tx).goal.into);
  return { branch, id, hasMoved: run.branches.tip(branch) !== id };
}

/** Gives the tip a Todo that repairs it, unless the branch has moved on. */
export async function repairTip(served: ServedGoal, tip: string, why: TipFailure, start?: CommonStart) {
  const { run, session } = served;
  const { branch, id, hasMoved } = start ?? (await onGoalBranch(served, tip));
  if (hasMoved) return;
  const { todo } = await run.persist(() =>
    session.change('run repair', { tip }, (tx, g) => ({ todo: requestTipRepair(tx, g, id, why, branch) })),
  );
  if (!todo) return;
  const commit = oneLine(await served.git.text(['log', '-1', '--format=%h "%s", by %an', tip, '--']), 200);
  const what = branch ? `${branch} fails by itself at ${commit}` : 'Your work tree fails by itself';
  run.notice(`${what}: ${why.summary}. Todo "${todo}" repairs it, and other work waits.`);
  run.wake();
}

/**
 * Returns if the trial passed or the work is at fault. Otherwise it throws `tip_fails` or `machine_fails`, and the caller
 * repeats its own step later.
 */
export async function requireWorkAtFault(served: ServedGoal, { step }: SteadyTrial, suspects: Suspects) {
  if (!step) return;
  const { session, knownRuns } = served;
  const { tip, mayMendTip, signal, largeFiles } = suspects;
  const { ofGoal, isRepaired } = await session.peek((tx) => {
    const g = session.goal(tx);
    return { ofGoal: g.goal.checks, isRepaired: !!g.goal.into && getsRepair(tx, g, tip) };
  });
  const checks = step.check ? [step.check.run.check] : ofGoal.slice(0, 1);
  const files = await filesOf(served.git, tip);
  const [before] = checks.map((name) => knownRuns.passed(runKey(session.config, name, files)));
  const report = step.check?.report;
  const start = mayMendTip || before ? undefined : await suspects.repairedAt?.(checks);
  const facts: TipFacts = {
    hasPassed: !!before,
    shouldPass: !!start || (isRepaired && !mayMendTip && checks.every((name) => ofGoal.includes(name))),
    failsOnlyNewTests:
      before && report && failedTests(report).length > 0 && compareReports(before.report, report).lost.length === 0,
  };
  if (blame({ ...step, tip: facts }) === 'work') return;

  const { failure } = await trySteadily(served, tip, checks, signal, { largeFiles, isAfresh: !!before });
  const culprit = blame({ ...step, tip: { ...facts, failsNow: !!failure } });
  if (!failure || culprit === 'work') return;
  const commit = tip.slice(0, 10);
  if (culprit === 'machine')
    throw new LoopxError(
      'machine_fails',
      `Something on this machine has changed, and the work is kept as it is. On ${commit}, which passed before, ${failure.summary}.\n${failure.details}`.trim(),
    );
  await repairTip(served, tip, { ...failure, checks }, start);
  throw new LoopxError(
    'tip_fails',
    `The work is kept as it is, and will be checked again. Without it, on ${commit}, ${failure.summary}.`,
  );
}
