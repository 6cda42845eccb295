import { resultsOf, runChecks } from '../../app/evidence/checks.ts';
import { acceptanceChecks } from '../../core/checks.ts';
import { auditGoal } from '../../core/goal/close.ts';
import { stillOpen } from '../../core/goal/still-open.ts';
import type { GoalState } from '../../core/model.ts';
import { unique } from '../../core/model.ts';
import { treeOf } from '../../git/merge.ts';
import type { Lander } from '../landing/lander.ts';
import type { Conclusion, JobTurn } from './job-turn.ts';
/** The final audit, on the tip of `into` once the base branch has been merged in. */
export async function takeAuditTurn(job: JobTurn, lander: Lander): Promise<Conclusion> {
  const { served, session, signal } = job;
  job.show({ line: `merging ${served.branches.base} in` });
  await lander.catchUpWithBase();
  const { recorded, checks, isDue } = await session.peek((tx) => {
    const g = session.goal(tx);
    return { recorded: g.progress.tip, checks: auditChecks(g), isDue: stillOpen(g).length === 0 };
  });
  if (!isDue) return { end: leaveAudit };
  const commit = await served.tip(recorded);
  const tree = await served.tree(job.treeName, commit);
  await tree.checkOut(commit);
  await tree.prepare(signal);
  job.show({ line: 'running the checks' });
  const runs = await runChecks(tree.session.with({ signal }), checks);
  const code = { branch: served.branches.into, commit, tree: await treeOf(served.session.repo.git, commit) };
  return {
    end(tx, g, own) {
      if (stillOpen(g).length > 0 || g.progress.tip !== recorded) return leaveAudit(tx, g, own);
      g.progress.tip = commit;
      const failure = auditGoal(tx, g, code, resultsOf(runs));
      return failure?.code === 'audit_failed'
        ? { outcome: 'no_progress', spent: 0, failure }
        : { outcome: 'done', spent: 0 };
    },
  };
}

/** New work has come up, so the audit is for later. */
const leaveAudit: Conclusion['end'] = (tx, g, { agent }) => {
  agent.turn = undefined;
  tx.emit(g, 'turn_ended', { agent: agent.id, work: 'audit', outcome: 'no_progress', summary: 'new work has come up' });
  return { outcome: 'no_progress', spent: 0 };
};

/** Every landing has passed the Goal's checks, but a person may have pushed since. */
const auditChecks = (g: GoalState) => unique([...g.goal.checks, ...acceptanceChecks(g)]);
