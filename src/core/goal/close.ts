import { acceptanceChecks, requirePinned } from '../checks.ts';
import type { Draft } from '../draft.ts';
import { refused } from '../errors.ts';
import { type CheckRun, recordRun } from '../evidence.ts';
import { ask, gatesAbout } from '../gate/ask.ts';
import { isRejected, openGates } from '../gate/blocking.ts';
import { withdrawGate } from '../gate/open.ts';
import { derivedId } from '../ids.ts';
import { handOver, notePullMerged } from '../landing/handover.ts';
import { hasOwnBranch } from '../landing/standing.ts';
import { countFailedAudit } from '../limits/questions.ts';
import type { Code, GoalState } from '../model.ts';
import { requirePerson } from '../people.ts';
import { requestReplan } from '../replan.ts';
import { oneLine } from '../text.ts';
import type { Failure } from '../todo/done.ts';
import { setStatus } from './status.ts';
import { stillOpen } from './still-open.ts';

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
    countFailedAudit(tx, g, failed.join('; '));
    return { code: 'audit_failed', message: `Goal "${g.goal.id}" stays open, because ${message}.` };
  }
  if (hasOwnBranch(g.goal) && code.commit) {
    handOver(tx, g, code.commit);
    return { code: 'merge_pending', message: `The audit passed. The Goal closes once ${g.goal.into} is merged.` };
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

/** The merge of a Goal's branch is the person's acceptance, so it closes a Goal that has nothing open. */
export function closeIfMerged(tx: Draft, g: GoalState) {
  notePullMerged(tx, g);
  if (g.progress.handover?.merged && !g.progress.replan && stillOpen(g).length === 0) close(tx, g, 'achieved');
}

function close(tx: Draft, g: GoalState, outcome: 'achieved' | 'abandoned', reason?: string) {
  setStatus(tx, g, 'closed', reason ? `${outcome}: ${reason}` : outcome);
  g.goal.outcome = outcome;
  g.progress.replan = undefined;
  for (const agent of g.agents.values()) agent.turn = undefined;
}
