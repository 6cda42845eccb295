import { acceptanceChecks } from '../../core/checks.ts';
import type { Draft } from '../../core/draft.ts';
import type { AuditedCode } from '../../core/goal/audited-code.ts';
import { auditPrerequisites, requireAuditedCode } from '../../core/goal/audited-code.ts';
import { abandonGoal, auditGoal, requireAuditable } from '../../core/goal/close.ts';
import { requireUnclosed } from '../../core/goal/select.ts';
import type { Goal, GoalState } from '../../core/model.ts';
import type { Prerequisite } from '../../core/todo/work.ts';
import { CodeRemote } from '../../git/code-remote.ts';
import { codeOf, pathsBetween, readWorkTree, type WorkTreeState } from '../../git/worktree.ts';
import { checkedWrite } from '../evidence/checked-write.ts';
import { resultsOf, runChecks } from '../evidence/checks.ts';
import type { Session } from '../session/session.ts';
import { missingFrom } from '../todo/work.ts';

async function inspectCode(
  { repo }: Session,
  goal: Goal,
  seen: WorkTreeState,
  needed: Prerequisite[],
): Promise<AuditedCode> {
  const remote = await CodeRemote.read(repo, seen.branch);
  const tip = goal.done_when === 'merged' ? await remote.fetch(remote.defaultBranch) : undefined;
  const tree = tip && (await repo.git.text(['rev-parse', `${tip}^{tree}`]));
  return {
    remote: remote.name,
    missing: await missingFrom(repo, seen.commit, needed),
    uncommitted: await pathsBetween(repo, seen.committed, seen.tree),
    defaultBranch: tip ? { name: remote.defaultBranch, tip, isCheckedOut: tree === seen.tree } : undefined,
  };
}

async function runAuditChecks(session: Session) {
  await (await session.forge()).readPulls({ strict: true });
  const { goal, checks, needed } = await session.read((tx) => {
    const g = session.goal(tx);
    requireUnclosed(g);
    requireAuditable(tx, g);
    return { goal: g.goal, checks: acceptanceChecks(g), needed: auditPrerequisites(tx, g) };
  });
  const seen = await readWorkTree(session.repo);
  if (needed.length) requireAuditedCode(goal, await inspectCode(session, goal, seen, needed));
  return { code: codeOf(seen), runs: await runChecks(session, checks) };
}

/** Closes the Goal as achieved through the final audit or, for a person, abandons it. */
export function closeGoal(session: Session, input: { abandon?: boolean; reason?: string } = {}) {
  if (input.abandon) {
    const abandon = (tx: Draft, g: GoalState) => abandonGoal(tx, g, input.reason) ?? {};
    return session.change('goal close', input, abandon, (_, g) => ({ goal: g.goal }));
  }
  return checkedWrite(session, {
    command: 'goal close',
    input,
    facts: () => runAuditChecks(session.with({ offline: false })),
    decide: (tx, g, { code, runs }) => ({ failure: auditGoal(tx, g, code, resultsOf(runs)) }),
    present: (_, g, { failure }) => ({ goal: g.goal, failure }),
    next: ({ goal_id }) => [`loopx status --goal-id ${goal_id}`],
  });
}
