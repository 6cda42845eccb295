import { guardedChecks } from '../../core/checks.ts';
import type { Todo } from '../../core/model.ts';
import { type Proof, requireProof } from '../../core/proof/proof.ts';
import { firstFailure, type LocalRun, runChecks } from '../../proof/checks.ts';
import { gatherProof, type ProofRequest } from '../../proof/gather.ts';
import type { Session } from '../session/session.ts';

export interface CodeToJudge extends Pick<ProofRequest, 'tree' | 'base' | 'trees'> {
  /** The work is offered as complete. */
  done?: boolean;
  /** The work is unfinished, so only the checks themselves are run. With `done` it counts for nothing. */
  wip?: boolean;
  /** The agent's reason for changing the files of a check. */
  check_change?: string;
  /** Checks that have passed on this tree already. */
  passed?: string[];
  /** The caller is `todo done`. */
  outsideTurn?: boolean;
}

export interface Judgement {
  runs: LocalRun[];
  /** For the `Submission`. There is none if a check failed. */
  proof?: Proof;
}

interface Subject {
  goalId: string;
  todo: Todo;
  checks: string[];
}

/**
 * Runs a Todo's checks in the work tree and, if they pass, gathers the proof that the Todo needs. A failed check is in
 * the result. `check_weakened`, `not_proved` and `setup_failed` are thrown.
 */
export async function judgeCode(session: Session, subject: Subject, code: CodeToJudge): Promise<Judgement> {
  const { goalId, todo, checks } = subject;
  const { checkout } = session;
  const runs = await runChecks(
    checkout,
    checks.filter((name) => !code.passed?.includes(name)),
  );
  if (firstFailure(runs) || (code.wip && !code.done)) return { runs };
  const found = await gatherProof(checkout, {
    tree: code.tree,
    base: code.base,
    trees: code.trees,
    checks,
    guarded: code.done ? await session.peek((tx) => guardedChecks(session.goal(tx, goalId), todo)) : checks,
    prove: todo.prove && code.done,
    ownTests: () =>
      session.peek((tx) => new Set(tx.allTodos(session.goal(tx, goalId)).flatMap((each) => each.added_tests ?? []))),
  });
  const proof = { ...found, reason: code.check_change?.trim() || undefined };
  requireProof(todo, proof, code);
  return { runs, proof };
}
