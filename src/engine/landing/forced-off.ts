/** Keeps a Goal's branch from bringing back commits that a forced push took off the base branch. */

import { openQuestion } from '../../core/gate/ask.ts';
import { withdrawGate } from '../../core/gate/open.ts';
import { askAboutForcedOff, type ForcedOff, isRemovalWanted, keptCommits } from '../../core/landing/rewritten.ts';
import type { GoalState } from '../../core/model.ts';
import { listed } from '../../core/text.ts';
import { replay } from '../../git/transplant.ts';
import { branchRef } from '../../workspace/clone/branches.ts';
import type { LandingGoal, TryOnTip } from './landing-goal.ts';

interface Tips {
  tip: string;
  baseTip: string;
}

const lines = (text: string) => text.split('\n').filter(Boolean);

/** The commits of the base branch that `into` took in: the one that it began on, and each that was merged. */
async function takenFromBase({ git, id, branches }: LandingGoal, g: GoalState, { tip, baseTip }: Tips) {
  const format = '--format=%P%x00%(trailers:key=Loopx-Goal,valueonly,separator=%x2C)%x00%s';
  const merges = await git.text([
    'log',
    '--no-show-signature',
    '--first-parent',
    '--merges',
    format,
    `${baseTip}..${tip}`,
  ]);
  const merged = lines(merges).flatMap((line) => {
    const [parents = '', goal, subject = ''] = line.split('\0');
    // A person or a forge's button names the branch as git does.
    const named = /^Merge (?:branch '|remote-tracking branch '[^/]+\/)(.+?)'/.exec(subject)?.[1];
    return goal === id || named === branches.base ? parents.split(' ').slice(1) : [];
  });
  const start = g.progress.started_from;
  return start && (await git.contains(tip, start)) ? [...merged, start] : merged;
}

async function findForcedOff(served: LandingGoal, g: GoalState, tips: Tips): Promise<ForcedOff> {
  const taken = await takenFromBase(served, g, tips);
  if (taken.length === 0) return [];
  const range = ['--ignore-missing', ...taken, '--not', tips.baseTip, ...keptCommits(g)];
  const log = await served.git.text(['log', '--no-show-signature', '--topo-order', '--format=%H %s', ...range, '--']);
  return lines(log).map((line) => ({
    commit: line.slice(0, line.indexOf(' ')),
    subject: line.slice(line.indexOf(' ') + 1),
  }));
}

/** Puts the commits of `into` that are its own onto the base branch as that is now. Gives what prevents it, if anything. */
async function removeForcedOff(served: LandingGoal, g: GoalState, tips: Tips, tryOnTip: TryOnTip) {
  const { run, session, branches } = served;
  const others = [tips.baseTip, ...(await takenFromBase(served, g, tips))];
  const own = await served.git.text([
    'rev-list',
    '--reverse',
    '--topo-order',
    '--no-merges',
    tips.tip,
    '--not',
    ...others,
  ]);
  const { last, conflicts } = await replay(session.repo, lines(own), tips.baseTip);
  if (conflicts.length) return `it conflicts in ${listed(conflicts, 20)}`;
  const { failure } = await tryOnTip(tips.tip, last);
  if (failure) return failure.summary;
  // The lander then takes this in like any other forced push.
  await run.branches.push([{ ref: branchRef(branches.into), from: tips.tip, to: last }]);
  return undefined;
}

/** Returns whether `into` has such commits. Nothing else is then done about the base branch. */
export async function attendToForcedOff(served: LandingGoal, g: GoalState, tips: Tips, tryOnTip: TryOnTip) {
  const { session } = served;
  const lost = await findForcedOff(served, g, tips);
  const asked = openQuestion(g, 'rewritten_base');
  if (asked && asked.origin?.key !== lost[0]?.commit)
    await session.change('run base', tips, (tx, now) => {
      const gate = now.gates.get(asked.id);
      return (gate?.status === 'open' && withdrawGate(tx, now, gate)) || {};
    });
  if (lost.length === 0) return false;
  const isWanted = isRemovalWanted(g, lost);
  const obstacle = isWanted ? await removeForcedOff(served, g, tips, tryOnTip) : undefined;
  if (!isWanted || obstacle)
    await session.change('run base', tips, (tx, now) => askAboutForcedOff(tx, now, lost, obstacle) ?? {});
  return true;
}
