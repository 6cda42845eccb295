/** How many jobs the open Goals could keep busy now. */

import { Draft, NO_HISTORY } from '../draft.ts';
import { openQuestion } from '../gate/ask.ts';
import { openGates } from '../gate/blocking.ts';
import { awaitedHandover, hasRevertToDo, readyToLand } from '../landing/standing.ts';
import { activeLimits } from '../limits/usage-limit.ts';
import type { GoalState } from '../model.ts';
import { isMachineHeld, startJobTurn } from '../turn/job.ts';
import { openTurn } from '../turn/open.ts';
import { type Capacity, machineOf } from './capacity.ts';

export interface Demand {
  jobs: number;
  /** The Goals with work that no job has taken. */
  goals: GoalState[];
}

/** Starts turns on a copy, as jobs would, so that claims, write scopes, the quota and the budget all count. */
function startableTurns(tx: Draft, original: GoalState, { jobs, agents, ofRoles }: Capacity): number {
  const limits = activeLimits(original, tx.now).filter(({ name }) => !ofRoles?.includes(name));
  if (limits.length >= agents || isMachineHeld(original, machineOf(1))) return 0;
  const g = structuredClone(original);
  const copy = new Draft({ ...tx.state, goals: new Map([[g.goal.id, g]]) }, tx.revision, NO_HISTORY, { ...tx.context });
  const turn = { id: 'trial', host_surface: 'shell', process: { machine: 'trial', pid: 1 }, idlePeers: 0 };
  let started = 0;
  while (started < jobs && startJobTurn(copy, g, turn)) started++;
  return started;
}

/** Landing and opening the pull request need a job, though no agent. */
function hasChores(g: GoalState, now: string): boolean {
  const handover = awaitedHandover(g);
  return (
    hasRevertToDo(g) || readyToLand(g, now).length > 0 || (!!handover && !handover.pr && !openQuestion(g, 'landing'))
  );
}

/** Whether a job must try the work on offer with a base branch that has moved. An open Gate stops the merge anyway. */
function hasUntriedBase(g: GoalState, baseTip: string | undefined): boolean {
  const handover = awaitedHandover(g);
  if (!handover || !baseTip || openGates(g).length > 0) return false;
  return baseTip !== (g.progress.failing_base ?? handover.tried_base);
}

const turnsOnActions = (g: GoalState, now: string) =>
  [...g.agents.values()].filter((agent) => openTurn(agent, now)?.process?.machine.startsWith('actions/')).length;

export function demandOf(tx: Draft, capacity: Capacity): Demand {
  const all = [...tx.state.goals.values()];
  const held = all.some((g) => openQuestion(g, 'dispatch')) ? (tx.state.settings.engine?.held ?? []) : [];
  const demand: Demand = { jobs: 0, goals: [] };
  for (const g of all.filter(({ goal }) => goal.status === 'active' && !held.includes(goal.id))) {
    const startable = startableTurns(tx, g, capacity);
    if (startable > 0 || hasChores(g, tx.now) || hasUntriedBase(g, capacity.baseTips?.get(g.goal.id)))
      demand.goals.push(g);
    demand.jobs += startable + turnsOnActions(g, tx.now);
  }
  return { ...demand, jobs: demand.goals.length ? Math.min(Math.max(demand.jobs, 1), capacity.jobs) : 0 };
}
