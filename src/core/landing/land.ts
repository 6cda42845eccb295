/** What the runner that lands work reports, and what follows from it. */

import { checksOf } from '../checks.ts';
import type { Draft } from '../draft.ts';
import { refused } from '../errors.ts';
import type { CheckRun } from '../evidence.ts';
import { recordRun } from '../evidence.ts';
import { ask } from '../gate/ask.ts';
import type { Code, GoalState } from '../model.ts';
import { recordReverted } from '../steering/revert.ts';
import { oneLine } from '../text.ts';
import { noteFailedLanding, noteSummary, OFFERED } from '../todo/note.ts';
import { outdateHandover } from './handover.ts';
import { joinLine } from './line.ts';
import { readyToLand } from './standing.ts';

/** A Todo as it was offered. If it has been reopened or worked on since, a verdict on this code does not bear on it. */
export interface Offer {
  todo: string;
  commit: string;
}

const offeredTodo = (tx: Draft, g: GoalState, { todo, commit }: Offer) =>
  readyToLand(g, tx.now).find(({ id, code }) => id === todo && code?.commit === commit);

export interface Landed {
  /** Each offer, with the commit that carries it on `into`. */
  offers: (Offer & { landed: string })[];
  /** The new tip, and the checks that passed on it. */
  code: Code & { commit: string };
  runs: CheckRun[];
}

/** The audit saw another commit, so a call to merge no longer stands. */
export function recordTip(tx: Draft, g: GoalState, commit: string) {
  if (g.progress.tip === commit) return;
  g.progress.tip = commit;
  if (!g.progress.handover?.merged) outdateHandover(g);
  tx.emit(g, 'tip_recorded', { branch: g.goal.into ?? '', commit });
}

/** Throws unless each offer still stands, and every check that its Todo has by now was run. */
export function requireLandable(tx: Draft, g: GoalState, offers: Offer[], runs: CheckRun[]) {
  for (const offer of offers) {
    const todo = offeredTodo(tx, g, offer);
    if (!todo || !checksOf(g, todo).every((name) => runs.some(({ check }) => check === name)))
      throw refused('landing_outdated', `Todo "${offer.todo}" has changed since it was offered.`);
  }
}

/** Completes the Todos that `into` now contains. Throws if one of them may no longer land. */
export function recordLanding(tx: Draft, g: GoalState, { offers, code, runs }: Landed) {
  const branch = g.goal.into ?? '';
  for (const offer of offers) {
    const todo = offeredTodo(tx, g, offer);
    if (!todo?.code) throw refused('landing_outdated', `Todo "${offer.todo}" has changed since it was offered.`);
    todo.code.merged = offer.landed;
    todo.conflict = undefined;
    for (const run of runs) if (checksOf(g, todo).includes(run.check)) recordRun(tx, g, run, { ...code, branch }, todo);
    tx.emit(g, 'todo_landed', { todo: todo.id, branch });
    if (todo.reverts) recordReverted(tx, g, todo.reverts, offer.landed);
  }
  g.progress.tip = code.commit;
  outdateHandover(g);
}

export interface WhyNotLanded {
  summary: string;
  details?: string;
  logs?: string[];
  /** The files in which it conflicts with the tip. */
  conflicts?: string[];
}

/** Sends work that cannot land back to an agent, with the reason as a note. */
export function returnToAgent(tx: Draft, g: GoalState, offer: Offer, why: WhyNotLanded) {
  const todo = offeredTodo(tx, g, offer);
  if (!todo) return;
  noteSummary(tx, g, todo, OFFERED);
  noteFailedLanding(tx, g, todo, why);
  if (why.conflicts) joinLine(g, todo, why.conflicts);
  else todo.conflict = undefined;
  Object.assign(todo, { status: 'open', waiting_since: tx.now, summary: undefined, self_reported: undefined });
  tx.emit(g, 'todo_returned', { todo: todo.id, why: why.summary });
}

/** Stops landing until a person has looked at why git keeps failing. */
export function askAboutLanding(tx: Draft, g: GoalState, error: string) {
  const question = `Work cannot land on ${g.goal.into}. ${oneLine(error, 700)}\nApprove to try again, or reject to pause the Goal.`;
  ask(tx, g, { question, origin: { kind: 'landing', key: g.goal.into ?? '' } });
}
