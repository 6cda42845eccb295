import { acceptanceChecks } from '../../core/checks.ts';
import { refused } from '../../core/errors.ts';
import { abandonGoal, auditGoal, requireAuditable } from '../../core/goal/close.ts';
import { requireUnclosed } from '../../core/goal/select.ts';
import type { Goal } from '../../core/model.ts';
import { listed, shellWord } from '../../core/text.ts';
import { type Prerequisite, prerequisitesIn, requirePrerequisites } from '../../core/todo/work.ts';
import { CodeRemote } from '../../git/code-remote.ts';
import { codeOf, pathsBetween, type Seen, seeWorkTree } from '../../git/worktree.ts';
import { recordedFailure, runChecks } from '../evidence/checks.ts';
import type { Session } from '../session/session.ts';
import { missingFrom } from '../todo/work.ts';

/** The audit's checks count only on the code that holds all finished work: under `merged`, the default branch. */
async function requireWholeCode({ repo }: Session, goal: Goal, seen: Seen, prerequisites: Prerequisite[]) {
  if (goal.done_when === 'validated' || prerequisites.length === 0) return;
  const remote = await CodeRemote.read(repo, seen.branch);
  if (goal.done_when === 'pushed')
    requirePrerequisites({ remote: remote.name, missing: await missingFrom(repo, seen.commit, prerequisites) });
  const uncommitted = await pathsBetween(repo, seen.committed, seen.tree);
  if (uncommitted.length)
    throw refused(
      'code_missing',
      `The audit judges committed code, and ${listed(uncommitted)} is not committed.`,
      'git status',
    );
  const tip = goal.done_when === 'merged' ? await remote.fetch(remote.defaultBranch) : undefined;
  if (tip && (await repo.git.text(['rev-parse', `${tip}^{tree}`])) !== seen.tree) {
    const message = `The audit runs on the default branch, and this work tree is not at ${remote.name}/${remote.defaultBranch}.`;
    throw refused('code_missing', message, `git fetch ${shellWord(remote.name)}`, `git switch --detach ${tip}`);
  }
}

async function gather(session: Session) {
  await (await import('../../github/forge.ts')).readPulls(session, { strict: true });
  const { goal, checks, prerequisites } = await session.read((tx) => {
    const g = session.goal(tx);
    requireUnclosed(g);
    requireAuditable(tx, g);
    const checks = acceptanceChecks(g);
    return {
      goal: g.goal,
      checks,
      prerequisites: checks.length && g.goal.done_when !== 'validated' ? prerequisitesIn(g, tx.allFinished(g)) : [],
    };
  });
  const seen = await seeWorkTree(session.repo);
  await requireWholeCode(session, goal, seen, prerequisites);
  return { code: codeOf(seen), runs: await runChecks(session, checks) };
}

/** Closes the Goal as achieved through the terminal audit or, for a person, abandons it. */
export async function closeGoal(session: Session, input: { abandon?: boolean; reason?: string } = {}) {
  const facts =
    input.abandon || (await session.isRepeat()) ? undefined : await gather(session.with({ offline: false }));
  const { failure, ...written } = await session.change(
    'goal close',
    input,
    (tx, g) => {
      if (facts)
        return {
          failure: auditGoal(
            tx,
            g,
            facts.code,
            facts.runs.map(({ run }) => run),
          ),
        };
      abandonGoal(tx, g, input.reason);
      return { failure: undefined };
    },
    (_, g, { failure }) => ({ goal: g.goal, failure }),
  );
  if (failure)
    throw recordedFailure(failure, written, facts?.runs ?? [], [`loopx status --goal-id ${written.goal_id}`]);
  return written;
}
