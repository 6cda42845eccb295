/**
 * A tip that fails by itself, where work does not land. No run has tried the start of such a Goal, so a failing check
 * is taken to be the job until it is known to have passed.
 */

import { effectsOf } from '../../core/condition/effects.ts';
import { dropTipRepair, hasPassedInGoal, mayWaitForRepair } from '../../core/landing/failing-tip.ts';
import type { Todo } from '../../core/model.ts';
import { finishTurn } from '../../core/turn/finish.ts';
import { delivererOf } from '../delivery/deliverers.ts';
import { tryCommit } from '../delivery/trial.ts';
import type { Conclusion, JobTurn } from '../job/job-turn.ts';
import type { Offered, PlacedWork } from '../job/stages.ts';
import type { Suspects } from './culprit.ts';

/** Whether the checks pass on the commit on which the Todo's earlier work began. */
async function passedEarlier({ job: { served, signal }, placed }: Offered, checks: string[]) {
  const start = placed.earlier && (await served.git.maybe(['rev-parse', '-q', '--verify', `${placed.earlier}^`]));
  if (!start || start === placed.parents[0]) return false;
  return !(await tryCommit(served, start, checks, signal, { largeFiles: placed.largeFiles })).failure;
}

/** Tells the rule of blame where a failure of the tip would be repaired. Unset where work lands. */
export function repairedAt(offered: Offered): Suspects['repairedAt'] {
  const { job, todo, placed } = offered;
  const { commonStart } = delivererOf(job);
  if (!commonStart) return undefined;
  return async (checks) => {
    const start = await commonStart(job, todo, placed);
    if (!start) return undefined;
    const { mayWait, hasPassed } = await job.session.peek((tx) => {
      const g = job.session.goal(tx);
      const isOwnJob = effectsOf(g, todo).some(({ condition }) => checks.some((name) => condition === `check:${name}`));
      return {
        mayWait: !isOwnJob && (start.hasMoved || mayWaitForRepair(tx, g, todo, start.id)),
        hasPassed: hasPassedInGoal(tx, g, checks),
      };
    });
    return mayWait && (hasPassed || (await passedEarlier(offered, checks))) ? start : undefined;
  };
}

/** Ends the turn of a repair with no agent, if somebody else has mended what it starts from. */
export async function endIfMended(job: JobTurn, todo: Todo, placed: PlacedWork): Promise<Conclusion | undefined> {
  const start = todo.repairs_tip && (await delivererOf(job).commonStart?.(job, todo, placed));
  if (!start) return undefined;
  const { largeFiles, parents } = placed;
  const checks = [...job.goal.checks, ...todo.checks];
  if ((await tryCommit(job.served, parents[0], checks, job.signal, { largeFiles })).failure) return undefined;
  placed.tree.endTurn();
  return {
    end(tx, g, own) {
      const ended = finishTurn(tx, g, own, { summary: 'Nothing is left to repair.' }, undefined, []);
      dropTipRepair(tx, g, parents[0], start.branch);
      return ended;
    },
  };
}
