import { type GoalOrigin, goalDiff, originOf } from '../../app/goal/diff.ts';
import { checksOfGoal, requirePinned } from '../../core/checks.ts';
import { deliveryOf } from '../../core/delivery.ts';
import { findingsIn, itemsToTry, matchFindings } from '../../core/goal/audit.ts';
import type { GoalDiff } from '../../core/goal/change.ts';
import { type AuditReport, auditGoal } from '../../core/goal/close.ts';
import { stillOpen } from '../../core/goal/still-open.ts';
import { chargeTurn } from '../../core/limits/usage.ts';
import type { Code, TurnResult } from '../../core/model.ts';
import { listed } from '../../core/text.ts';
import { pathsIn } from '../../git/changes.ts';
import { firstFailure, type LocalRun, resultsOf } from '../../proof/checks.ts';
import type { AgentOutcome } from '../agent/run-agent.ts';
import { requireWorkAtFault } from '../blame/culprit.ts';
import { steadily } from '../blame/steady.ts';
import type { GoalCode } from '../delivery/deliverer.ts';
import { delivererOf } from '../delivery/deliverers.ts';
import { runInNewClone, trialOf } from '../delivery/trial.ts';
import type { Lander } from '../landing/lander.ts';
import { reasonNotToJudge, runJobAgent } from './agent-session.ts';
import type { Conclusion, JobTurn } from './job-turn.ts';
import { cutShort } from './job-turn.ts';
import { jobPacket } from './packet.ts';
import { placeGoalCode } from './place-work.ts';
import { unwrittenOutcome } from './unwritten.ts';

/** The final audit, on the Goal's code. Where work lands, the base branch is merged in first. */
export async function takeAuditTurn(job: JobTurn, lander: Lander | undefined): Promise<Conclusion> {
  const { served, session, signal } = job;
  if (lander) {
    job.show({ line: `merging ${lander.served.branches.base} in` });
    lander.served.failedBase = undefined;
    await lander.catchUpWithBase();
    await lander.writeLessons();
  } else await (await served.session.forge()).readPulls({ strict: true });
  const { recorded, checks, isDue, needsAgent, origin } = await session.peek((tx) => {
    const g = session.goal(tx);
    for (const name of checksOfGoal(g)) requirePinned(tx, g, name);
    return {
      recorded: g.progress.tip,
      // Every landing has passed the Goal's checks, but a person may have pushed since.
      checks: checksOfGoal(g),
      isDue: stillOpen(g).length === 0,
      needsAgent: itemsToTry(g).length > 0,
      origin: originOf(tx, g),
    };
  });
  if (!isDue) return { end: leaveAudit };
  job.show({ line: 'looking for lines that no test notices' });
  await served.lineSearches.finish();
  const found = await delivererOf(job).goalCode({ ...job, recordedTip: recorded });
  const { code, largeFiles } = found;
  // Somebody has pushed since the lander looked, and it must first find out what they added or removed.
  if (lander && code.commit !== recorded) return { end: leaveAudit };
  job.show({ line: 'running the checks in a new clone' });
  const attempt = (again?: LocalRun) =>
    runInNewClone(served, found.commit, checks, { signal, largeFiles }, again).then(trialOf);
  const trial = await steadily(served, await attempt(), attempt);
  // No plan can mend a machine on which this very commit has stopped passing.
  await requireWorkAtFault(served, trial, { tip: found.commit, mayMendTip: true, signal, largeFiles });
  const { runs } = trial;
  const diff = await diffOf(job, origin, code);
  const tried = needsAgent && !firstFailure(runs) ? await tryItems(job, found, diff) : {};
  if ('end' in tried) return tried;
  const { outcome, ...report } = tried;
  return {
    outcome,
    end(tx, g, own) {
      const usage = outcome && chargeTurn(g, own.turn, outcome.usage);
      if (stillOpen(g).length > 0 || g.progress.tip !== recorded) return { ...leaveAudit(tx, g, own), usage };
      const failure = auditGoal(tx, g, code, resultsOf(runs), { ...report, diff });
      return failure?.code === 'audit_failed'
        ? { outcome: 'no_progress', spent: 0, failure, usage }
        : { outcome: 'done', spent: 0, usage, awaited: failure };
    },
  };
}

async function diffOf({ served, session, goal }: JobTurn, origin: GoalOrigin, code: Code) {
  const { named, branches, clone } = served.run;
  // Only the user's clone has the history of their work tree.
  if (deliveryOf(goal) === 'work_tree') return goalDiff((named?.user ?? session).repo, origin, code);
  const baseTip = origin.bases && goal.base && (await branches.freshTip(goal.base));
  const diff = await goalDiff(session.repo, { ...origin, bases: baseTip ? [baseTip] : [] }, code);
  return diff && { ...diff, remote: clone.codeRemote };
}

/** An auditor that stops with no finding at all is reminded once. */
const findingsQuestion = ({ findings = [] }: TurnResult) =>
  findings.length
    ? undefined
    : 'You stopped without leaving findings. Write them to the result file now, as your task says. Leave out what you could not try.';

/** Has a fresh agent try the request and the items. What it changes is thrown away, and so are findings on changed code. */
async function tryItems(
  job: JobTurn,
  found: GoalCode,
  diff: GoalDiff | undefined,
): Promise<Conclusion | (AuditReport & { outcome?: AgentOutcome })> {
  const { tree, commit } = await placeGoalCode(job, found);
  const outcome =
    unwrittenOutcome(job) ??
    (await runJobAgent(
      job,
      { tree, parents: [commit] },
      { packet: (files) => jobPacket(job, files, undefined, diff?.command), followUp: findingsQuestion },
    ));
  const reason = reasonNotToJudge(job, outcome, !!outcome.result) ?? outcome.resultError;
  if (reason) return cutShort(reason, outcome);
  const edited = pathsIn(await tree.repo.git.text(['diff', '--name-only', '-z', '--ignore-submodules=dirty', commit]));
  const typed = findingsIn(outcome.result ?? {});
  const findings = edited.length ? typed.filter(({ met }) => met === false) : typed;
  const warning = `The auditor changed ${listed(edited)}. That was thrown away, with what it found met.`;
  try {
    await job.session.peek((tx) => matchFindings(job.session.goal(tx), { findings }));
  } catch (error) {
    return cutShort(error, outcome);
  }
  if (edited.length) job.served.run.notice(warning);
  return { outcome, findings, summary: edited.length ? warning : outcome.summary };
}

/** New work has come up, so the audit is for later. */
const leaveAudit: Conclusion['end'] = (tx, g, { agent }) => {
  agent.turn = undefined;
  tx.emit(g, 'turn_ended', { agent: agent.id, work: 'audit', outcome: 'no_progress', summary: 'new work has come up' });
  return { outcome: 'no_progress', spent: 0 };
};
