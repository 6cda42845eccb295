import { actingAgent } from '../../core/agent.ts';
import { acceptanceChecks, requirePinned } from '../../core/checks.ts';
import type { Draft } from '../../core/draft.ts';
import { auditChecks, matchFindings, type TypedFindings } from '../../core/goal/audit.ts';
import type { AuditedCode } from '../../core/goal/audited-code.ts';
import { auditPrerequisites, requireAuditedCode } from '../../core/goal/audited-code.ts';
import { abandonGoal, auditGoal, requireAuditable } from '../../core/goal/close.ts';
import { requireUnclosed } from '../../core/goal/select.ts';
import type { Goal, GoalState } from '../../core/model.ts';
import type { Prerequisite } from '../../core/todo/work.ts';
import { CodeRemote } from '../../git/code-remote.ts';
import { codeOf, pathsBetween, readWorkTree, type WorkTreeState } from '../../git/worktree.ts';
import { resultsOf, runChecks } from '../../proof/checks.ts';
import { checkedWrite } from '../evidence/checked-write.ts';
import type { Session } from '../session/session.ts';
import { missingFrom } from '../todo/work.ts';
import { requireUnchangedByAudit } from './audit-base.ts';
import { goalDiff, originOf } from './diff.ts';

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

export interface CloseInput extends TypedFindings {
  /** Close without the audit. This is a person's act. */
  abandon?: boolean;
  reason?: string;
  /** The auditor's last words, for the person to see where it left no findings. */
  summary?: string;
}

/** Refuses what it can before any check runs. */
async function gatherAuditFacts(session: Session, input: CloseInput) {
  await (await session.forge()).readPulls({ strict: true });
  const { goal, checks, needed, turn, origin } = await session.read((tx) => {
    const g = session.goal(tx);
    requireUnclosed(g);
    requireAuditable(tx, g);
    const hasFindings = matchFindings(g, input).length > 0;
    const own = actingAgent(tx, g)?.turn;
    const turn = own?.kind === 'audit' ? own.id : undefined;
    const checks = turn || hasFindings ? auditChecks(g) : acceptanceChecks(g);
    for (const name of checks) requirePinned(tx, g, name);
    const needed = auditPrerequisites(tx, g, checks.length > 0 || hasFindings);
    return { goal: g.goal, checks, needed, turn, origin: originOf(tx, g) };
  });
  const seen = await readWorkTree(session.repo);
  if (turn) await requireUnchangedByAudit(session, turn, seen);
  if (needed.length) requireAuditedCode(goal, await inspectCode(session, goal, seen, needed));
  const code = codeOf(seen);
  const diff = await goalDiff(session.repo, origin, code);
  const remote = goal.done_when === 'validated' ? undefined : CodeRemote.nameIn(session.repo, seen.branch);
  return { code, diff: diff && { ...diff, remote }, runs: await runChecks(session.checkout, checks) };
}

/** Closes the Goal as achieved through the final audit or, for a person, abandons it. */
export function closeGoal(session: Session, input: CloseInput = {}) {
  if (input.abandon) {
    const abandon = (tx: Draft, g: GoalState) => abandonGoal(tx, g, input.reason) ?? {};
    return session.change('goal close', input, abandon, (_, g) => ({ goal: g.goal }));
  }
  return checkedWrite(session, {
    command: 'goal close',
    input,
    facts: () => gatherAuditFacts(session.with({ offline: false }), input),
    decide: (tx, g, { code, runs, diff }) => ({ failure: auditGoal(tx, g, code, resultsOf(runs), { ...input, diff }) }),
    present: (_, g, { failure }) => ({ goal: g.goal, failure }),
    next({ goal_id, failure }) {
      const { actor } = session.context();
      const mayGoOn = actor.kind === 'agent' && failure?.code !== 'acceptance_unconfirmed';
      const goOn = mayGoOn ? [`loopx turn start --goal-id ${goal_id} --agent-id ${actor.id}`] : [];
      return [...goOn, `loopx status --goal-id ${goal_id}`];
    },
  });
}
