/**
 * When agent jobs start on Actions. A dispatch is written to the state before it is sent, so of several syncs that
 * want the same jobs, only the one whose write wins sends it.
 */

import type { Draft } from '../draft.ts';
import { ask, openQuestion } from '../gate/ask.ts';
import { withdrawGate } from '../gate/open.ts';
import { derivedId } from '../ids.ts';
import { usageLimitsOf } from '../limits/usage-limit.ts';
import type { Dispatch, Engine, GoalState } from '../model.ts';
import { redacted } from '../secrets.ts';
import { oneLine } from '../text.ts';
import { freeAbandonedTurns } from '../turn/job.ts';
import { type Capacity, machineOf } from './capacity.ts';
import { demandOf } from './demand.ts';

const MOST_FRUITLESS = 3;

export interface EndedJob {
  dispatch: string;
  job: number;
  /** How it ended, as a sentence. */
  why: string;
  /** GitHub turned the dispatch down, and would do so again. */
  isRefused?: boolean;
}

/** A digest that changes when work moves. Turns that fail or are lost leave it as it is. */
function progressOf(goals: Iterable<GoalState>): string {
  const facts = [...goals].flatMap((g) => {
    const { done, tip, handover, failing_base } = g.progress;
    const lastUsefulTurn = [...g.agents.values()].flatMap(({ spends }) => spends).sort();
    const limits = usageLimitsOf(g).map(({ until }) => until);
    const offer = [handover?.since, handover?.pr, handover?.tried_base, failing_base];
    const known = [done, tip, ...offer, lastUsefulTurn.at(-1), ...limits].filter(Boolean);
    return known.length ? `${g.goal.id} ${known}` : [];
  });
  return derivedId('p', facts.sort().join('\n'));
}

const engineOf = ({ state }: Draft): Engine => state.settings.engine ?? { dispatches: [], held: [] };

export const liveDispatches = (tx: Draft): Dispatch[] => engineOf(tx).dispatches;

function fruitlessCount(tx: Draft): number {
  const { fruitless } = engineOf(tx);
  return fruitless?.progress === progressOf(tx.state.goals.values()) ? fruitless.count : 0;
}

/** Frees the job's number, and any turn that it left open, so that nobody waits for the lease. */
export function endJob(tx: Draft, { dispatch: id, job, why, isRefused }: EndedJob) {
  const engine = engineOf(tx);
  const dispatch = engine.dispatches.find((each) => each.id === id && each.jobs.includes(job));
  if (!dispatch) return;
  tx.emit(undefined, 'job_ended', { job, dispatch: id });
  for (const g of tx.state.goals.values())
    freeAbandonedTurns(tx, g, ({ turn }) => turn?.process?.machine === machineOf(job));
  dispatch.jobs = dispatch.jobs.filter((each) => each !== job);
  if (dispatch.jobs.length > 0) return;
  engine.dispatches = engine.dispatches.filter((each) => each !== dispatch);
  const progress = progressOf(tx.state.goals.values());
  const count = isRefused ? MOST_FRUITLESS : fruitlessCount(tx) + 1;
  engine.fruitless =
    isRefused || progress === dispatch.progress ? { count, progress, why: oneLine(redacted(why), 900) } : undefined;
}

/** The numbers of the jobs that ready work calls for, beyond the live ones. */
export function missingJobs(tx: Draft, capacity: Capacity): number[] {
  if (capacity.jobs === 0) return [];
  const dispatches = liveDispatches(tx);
  const live = dispatches.flatMap(({ jobs }) => jobs);
  const fruitless = fruitlessCount(tx);
  // After one failure, the dispatches that are still out may be failing in the same way.
  if (live.length >= capacity.jobs || (fruitless > 0 && fruitless + dispatches.length >= MOST_FRUITLESS)) return [];
  const free = Array.from({ length: capacity.jobs }, (_, index) => index + 1).filter((job) => !live.includes(job));
  return free.slice(0, Math.max(0, demandOf(tx, capacity).jobs - live.length));
}

/** One Gate stands for all the Goals that wait, since they share the cause. */
function askAboutDispatches(tx: Draft, capacity: Capacity) {
  const engine = engineOf(tx);
  const { goals } = demandOf(tx, capacity);
  const [first] = goals;
  if (!first) return;
  const others = goals.length > 1 ? ' Other Goals wait for the same answer.' : '';
  const question = `Work is ready, but the agent workflow achieves nothing, so it is not started again.${others} ${engine.fruitless?.why}\nMend the cause, which "loopx doctor" may name. Then approve to try again, or reject to pause the Goal.`;
  const stillHeld = [...tx.state.goals.values()].some((g) => openQuestion(g, 'dispatch')) ? engine.held : [];
  ask(tx, first, { question, origin: { kind: 'dispatch', key: progressOf([first]) } });
  engine.held = [...stillHeld, ...goals.map(({ goal }) => goal.id)];
  engine.fruitless = undefined;
}

/** A machine of the user's own may have done the work meanwhile. */
function withdrawSettledQuestions(tx: Draft) {
  for (const g of tx.state.goals.values()) {
    const gate = openQuestion(g, 'dispatch');
    if (gate && gate.origin?.key !== progressOf([g])) withdrawGate(tx, g, gate);
  }
}

/** Records the jobs that have ended, and those to start under the given id. The caller then sends that dispatch. */
export function planDispatch(tx: Draft, capacity: Capacity, id: string, ended: EndedJob[] = []): { jobs: number[] } {
  for (const each of ended) endJob(tx, each);
  withdrawSettledQuestions(tx);
  if (capacity.jobs > 0 && fruitlessCount(tx) >= MOST_FRUITLESS) askAboutDispatches(tx, capacity);
  const jobs = missingJobs(tx, capacity);
  if (jobs.length === 0) return { jobs };
  const dispatch = { id, at: tx.now, jobs: [...jobs], progress: progressOf(tx.state.goals.values()) };
  tx.state.settings.engine = { ...engineOf(tx), dispatches: [...liveDispatches(tx), dispatch] };
  tx.emit(undefined, 'jobs_dispatched', { count: jobs.length, dispatch: id });
  return { jobs };
}
