import { acceptanceChecks, requirePinned } from '../checks.ts';
import type { Draft } from '../draft.ts';
import { refused } from '../errors.ts';
import { type CheckRun, recordRun } from '../evidence.ts';
import { openGates } from '../gate/blocking.ts';
import { withdrawGate } from '../gate/open.ts';
import { handOver, notePullMerged } from '../landing/handover.ts';
import { hasOwnBranch } from '../landing/standing.ts';
import { countFailedAudit } from '../limits/questions.ts';
import type { Code, GoalState } from '../model.ts';
import { requirePerson } from '../people.ts';
import { failureOfRuns, logLines } from '../proof/failure.ts';
import { requestReplan } from '../replan.ts';
import { clip } from '../text.ts';
import type { Failure } from '../todo/done.ts';
import { faultInWords, matchFindings, recordFindings, type TypedFindings } from './audit.ts';
import { changeOf, type GoalDiff } from './change.ts';
import { type AuditRecord, askForConfirmation } from './confirmation.ts';
import { setStatus } from './status.ts';
import { stillOpen } from './still-open.ts';
import { verdictHeadline } from './verdict.ts';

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
  // Otherwise the person would get the very question that they have just rejected.
  const rejected = g.progress.replan?.rejected?.find((id) => g.gates.get(id)?.origin?.kind === 'acceptance');
  if (rejected && tx.actor.kind === 'agent')
    throw refused(
      'audit_failed',
      `Goal "${g.goal.id}" cannot close. A person has rejected the work in Gate "${rejected}", so it must first be planned again.`,
      'loopx turn start',
    );
  for (const name of acceptanceChecks(g)) requirePinned(tx, g, name);
}

/** A check's output and the path of its log, short enough for a replan's reason of 1,000 characters. */
const withinReason = ({ details, logs }: Failure) =>
  details ? [clip(details, 600), ...logLines(logs?.slice(-1)).map((line) => clip(line, 250))] : [];

function failAudit(tx: Draft, g: GoalState, faults: string, ofChecks?: Failure): Failure {
  const why = clip(faults, 8000);
  requestReplan(tx, g, [`the final audit failed: ${why}`, ...(ofChecks ? withinReason(ofChecks) : [])].join('\n'));
  tx.emit(g, 'audit_failed', {});
  countFailedAudit(tx, g, why);
  return { code: 'audit_failed', message: `Goal "${g.goal.id}" stays open, because the final audit failed: ${why}.` };
}

/** What the auditor reports, and what git says that the Goal has changed. */
export type AuditReport = TypedFindings & Pick<AuditRecord, 'summary'> & { diff?: GoalDiff };

/** The final audit. A failure is recorded, since it calls for a replan or a person. */
export function auditGoal(
  tx: Draft,
  g: GoalState,
  code: Code,
  runs: CheckRun[],
  report: AuditReport = {},
): Failure | undefined {
  requireAuditable(tx, g);
  const findings = matchFindings(g, report);
  const skipped = acceptanceChecks(g).find((name) => !runs.some((run) => run.check === name));
  if (skipped)
    throw refused('evidence_missing', `Check "${skipped}" joined the acceptance during the audit.`, 'loopx goal close');
  for (const run of runs) recordRun(tx, g, run, code);
  recordFindings(tx, g, findings, code);
  g.progress.change = report.diff && changeOf(report.diff, code);
  for (const agent of g.agents.values()) if (agent.turn?.kind === 'audit') agent.turn = undefined;
  const faults = [
    ...runs.filter((run) => run.result === 'failed').map((run) => run.summary),
    ...findings.filter(({ met }) => met === false).map(faultInWords),
  ];
  if (faults.length) return failAudit(tx, g, faults.join('; '), failureOfRuns(runs));
  if (hasOwnBranch(g.goal) && code.commit) {
    handOver(tx, g, code.commit);
    return { code: 'merge_pending', message: `${verdictHeadline(g)}. The Goal closes once ${g.goal.into} is merged.` };
  }
  const gate = askForConfirmation(tx, g, { code, runs, findings, summary: report.summary });
  if (gate)
    return {
      code: 'acceptance_unconfirmed',
      message: `The audit is recorded, and a person must confirm the acceptance. They read it with "loopx gate show ${gate.id}", and answer with "loopx gate answer ${gate.id} approve" or "reject".`,
    };
  close(tx, g, 'achieved');
  return undefined;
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
