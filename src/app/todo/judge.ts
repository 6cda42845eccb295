import { join } from 'node:path';
import { guardedChecks } from '../../core/checks.ts';
import type { Todo } from '../../core/model.ts';
import { type Reasons, requireProof } from '../../core/proof/proof.ts';
import type { LocalRun } from '../../proof/checks.ts';
import type { Judgement, JudgeRequest } from '../../proof/judge.ts';
import type { Session } from '../session/session.ts';

export type { Judgement };

export interface CodeToJudge
  extends Reasons,
    Pick<JudgeRequest, 'tree' | 'base' | 'trees' | 'known' | 'passed' | 'merges' | 'runsIn'> {
  /** The work is offered as complete. */
  done?: boolean;
  /** The work is unfinished, so only the checks themselves are run. With `done` it counts for nothing. */
  wip?: boolean;
  /** The caller is `todo done`. */
  outsideTurn?: boolean;
}

interface Subject {
  goalId: string;
  todo: Todo;
  checks: string[];
}

/** In a chat, nothing runs beside the work, so the caller waits for the search for unnoticed lines. */
const SEARCH_IN_CHAT_MS = 20_000;

/** The checks among some runs that named their tests. */
export const namingChecks = (runs: LocalRun[]) =>
  runs.flatMap(({ run, report }) => (report.tests.length ? { check: run.check, report } : []));

/**
 * Runs a Todo's checks in the session's tree and, if they pass, has the work judged. A failed check is in the result.
 * `check_weakened`, `not_proved` and `setup_failed` are thrown.
 */
export async function judgeCode(session: Session, subject: Subject, code: CodeToJudge): Promise<Judgement> {
  const { goalId, todo, checks } = subject;
  const guarded = code.done ? await session.peek((tx) => guardedChecks(session.goal(tx, goalId), todo)) : checks;
  const asks = code.done ? 'proof' : code.wip ? 'checks' : 'old_tests';
  const { runs, proof: found } = guarded.length
    ? await (await import('../../proof/judge.ts')).judge(session.checkout, {
        ...code,
        checks,
        guarded,
        asks,
        insists: todo.prove,
      })
    : { runs: [], proof: asks === 'checks' ? undefined : { weakened: [] } };
  if (!found) return { runs };
  const proof = {
    ...found,
    reason: code.check_change?.trim() || undefined,
    untested: code.untested?.trim() || undefined,
  };
  requireProof(todo, proof, code);
  return { runs, proof };
}

/** The same in the user's own work tree, with the search for unnoticed lines. */
export async function judgeInPlace(session: Session, subject: Subject, code: Omit<CodeToJudge, 'runsIn'>) {
  if (subject.checks.length === 0) return judgeCode(session, subject, { ...code, runsIn: 'user_tree' });
  const [{ KnownRuns }, { TreeManager }] = await Promise.all([
    import('../../proof/known-runs.ts'),
    import('../../workspace/tree-manager.ts'),
  ]);
  const request = {
    ...code,
    known: new KnownRuns(join(session.repo.gitDir, 'loopx', 'reports')),
    trees: new TreeManager(),
  };
  try {
    const { runs, proof } = await judgeCode(session, subject, { ...request, runsIn: 'user_tree' });
    if (proof?.brokenLines) {
      const { searchBrokenLines } = await import('../../proof/search.ts');
      const search = { ...request, checks: namingChecks(runs), stop: AbortSignal.timeout(SEARCH_IN_CHAT_MS) };
      proof.brokenLines = { ...proof.brokenLines, ...(await searchBrokenLines(session.checkout, search)) };
    }
    return { runs, proof };
  } finally {
    await request.trees.removeTrialTrees();
  }
}
