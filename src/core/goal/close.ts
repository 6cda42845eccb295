import { acceptanceChecks, requirePinned } from '../checks.ts';
import type { Draft } from '../draft.ts';
import { refused } from '../errors.ts';
import { type CheckRun, recordRun } from '../evidence.ts';
import { blockingGates, isRejected, openGates } from '../gate/blocking.ts';
import { withdrawGate } from '../gate/open.ts';
import { ask, gatesAbout } from '../gate/questions.ts';
import { derivedId } from '../ids.ts';
import type { Code, GoalState } from '../model.ts';
import { requirePerson } from '../people.ts';
import { pullWaitsFor } from '../pull/standing.ts';
import { requestReplan } from '../replan.ts';
import { listed, oneLine, quotedIds } from '../text.ts';
import type { Failure } from '../todo/done.ts';
import { setStatus } from './status.ts';

/** What keeps the final audit from starting, in words. */
export function stillOpen(g: GoalState): string[] {
  const some = (what: string, ids: string[]) =>
    ids.length ? [`${what} ${what === 'PR' ? listed(ids) : quotedIds(ids)}`] : [];
  return [
    ...some('Todo', [...g.todos.keys()]),
    ...some(
      'Gate',
      [...new Set([...openGates(g), ...blockingGates(g).ofGoal()])].map(({ id }) => id),
    ),
    ...some(
      'PR',
      [...g.pulls.values()].flatMap((pull) => (pullWaitsFor(g, pull) ? `#${pull.id}` : [])),
    ),
  ];
}

export function requireAuditable(tx: Draft, g: GoalState) {
  const open = stillOpen(g);
  if (open.length) {
    throw refused(
      'audit_failed',
      `Goal "${g.goal.id}" cannot close. Still open: ${open.join('; ')}.`,
      'loopx status',
      'loopx goal close --abandon --as-person',
    );
  }
  for (const name of acceptanceChecks(g)) requirePinned(tx, g, name);
}

/** The final audit. A failure is recorded, since it calls for a replan or a person. */
export function auditGoal(tx: Draft, g: GoalState, code: Code, runs: CheckRun[]): Failure | undefined {
  requireAuditable(tx, g);
  const skipped = acceptanceChecks(g).find((name) => !runs.some((run) => run.check === name));
  if (skipped)
    throw refused('evidence_missing', `Check "${skipped}" joined the acceptance during the audit.`, 'loopx goal close');
  for (const run of runs) recordRun(tx, g, run, code);
  for (const agent of g.agents.values()) if (agent.turn?.kind === 'audit') agent.turn = undefined;
  const failed = runs.filter((run) => run.result === 'failed').map((run) => run.summary);
  if (failed.length) {
    const message = `the final audit failed: ${failed.join('; ')}`;
    requestReplan(tx, g, message);
    tx.emit(g, 'audit_failed', {});
    return { code: 'audit_failed', message: `Goal "${g.goal.id}" stays open, because ${message}.` };
  }
  const gate = confirmation(tx, g);
  if (gate)
    return {
      code: 'acceptance_unconfirmed',
      message: `A person must confirm the acceptance first. Gate "${gate.id}" asks them.`,
    };
  close(tx, g, 'achieved');
  return undefined;
}

/** Asks a person about acceptance that no trusted check covers. An approval holds for this acceptance and this work. */
function confirmation(tx: Draft, g: GoalState) {
  const { acceptance, acceptance_by_agent, objective } = g.goal;
  const items = acceptance.filter((item) => acceptance_by_agent || !item.check);
  if (acceptance.length > 0 && items.length === 0) return undefined;
  const origin = {
    kind: 'acceptance',
    key: derivedId('a', JSON.stringify([objective, acceptance, g.progress.recent])),
  } as const;
  const last = gatesAbout(g, origin).at(-1);
  if (last?.answer && !isRejected(last)) return undefined;
  const lines = items.slice(0, 50).map((item) => `\n- ${oneLine(item.text)}`);
  const lead = acceptance.length
    ? `${acceptance_by_agent ? 'An agent wrote this acceptance. ' : ''}Is it met?`
    : `It has no acceptance items. Is this achieved: ${oneLine(objective)}`;
  return ask(tx, g, { question: `All work on Goal "${g.goal.id}" is finished. ${lead}${lines.join('')}`, origin });
}

export function abandonGoal(tx: Draft, g: GoalState, reason?: string) {
  requirePerson(tx, 'abandon the Goal');
  close(tx, g, 'abandoned', reason);
  for (const gate of openGates(g)) withdrawGate(tx, g, gate);
  for (const todo of g.todos.values()) todo.claim = undefined;
}

function close(tx: Draft, g: GoalState, outcome: 'achieved' | 'abandoned', reason?: string) {
  setStatus(tx, g, 'closed', reason ? `${outcome}: ${reason}` : outcome);
  g.goal.outcome = outcome;
  g.progress.replan = undefined;
  for (const agent of g.agents.values()) agent.turn = undefined;
}
