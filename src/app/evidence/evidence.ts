import { pinCheck, requirePinned } from '../../core/checks.ts';
import type { Draft } from '../../core/draft.ts';
import { isCurrent, recordRun, stateEvidence } from '../../core/evidence.ts';
import { requireUnclosed } from '../../core/goal/select.ts';
import { typedId } from '../../core/ids.ts';
import type { Evidence, GoalState } from '../../core/model.ts';
import { evidenceLabel } from '../../core/proof/label.ts';
import { findTodo } from '../../core/todo/find.ts';
import { codeOf, readWorkTree } from '../../git/worktree.ts';
import type { LocalRun } from '../../proof/checks.ts';
import { runCheck } from '../../proof/checks.ts';
import type { Session } from '../session/session.ts';
import { withCheckFileWarnings } from './check-warnings.ts';
import { checkedWrite } from './checked-write.ts';

const shown = (tx: Draft, g: GoalState, { evidence }: { evidence: string }) => ({
  evidence: (tx.evidence.find(({ record }) => record.id === evidence)?.record ??
    tx.allEvidence(g).find(({ id }) => id === evidence)) as Evidence,
});

/** Records a proposal or an observation, on the caller's word. */
export async function addEvidence(
  session: Session,
  input: { text: string; todo: string; tier?: string; url?: string },
) {
  const code = await readWorkTree(session.repo);
  return session.change(
    'evidence add',
    input,
    (tx, g) => ({ evidence: stateEvidence(tx, g, findTodo(tx, g, input.todo), input, code).id }),
    shown,
  );
}

/** Runs a check on the work tree and records the result. A failure is recorded, then thrown. */
export async function runEvidence(session: Session, input: { check: string; todo?: string; url?: string }) {
  const name = typedId(input.check);
  const target = (tx: Draft, g: GoalState) => {
    requireUnclosed(g);
    requirePinned(tx, g, name);
    return input.todo === undefined ? undefined : findTodo(tx, g, input.todo);
  };
  const recorded = await checkedWrite(session, {
    command: 'evidence run',
    input,
    async facts() {
      await session.peek((tx) => target(tx, session.goal(tx)));
      return {
        code: codeOf(await readWorkTree(session.repo)),
        runs: [await runCheck(session.checkout, name)] as [LocalRun],
      };
    },
    decide(tx, g, { code, runs: [{ run }] }) {
      const todo = target(tx, g);
      pinCheck(tx, g, name);
      tx.emit(g, 'check_recorded', { todo: todo?.id, summary: run.summary });
      return { evidence: recordRun(tx, g, { ...run, url: input.url }, code, todo).id };
    },
    present(tx, g, result) {
      const { evidence } = shown(tx, g, result);
      const failure = { code: 'validation_failed', message: `${evidence.summary}. That is recorded.` } as const;
      return { evidence, failure: evidence.result === 'passed' ? undefined : failure };
    },
    next: () => ['loopx evidence list'],
  });
  return withCheckFileWarnings(session, recorded, [name]);
}

/** Oldest first. `fresh` says whether it saw the code that this work tree holds. */
export async function listEvidence(session: Session, input: { todo?: string } = {}) {
  const code = await readWorkTree(session.repo);
  return session.read((tx) => {
    const g = session.goal(tx);
    const todo = input.todo === undefined ? undefined : findTodo(tx, g, input.todo).id;
    const records = tx.allEvidence(g).filter((record) => !todo || record.todo === todo);
    const finished = new Map((todo ? [findTodo(tx, g, todo)] : tx.allFinished(g)).map((each) => [each.id, each]));
    const proofOf = (record: Evidence) => evidenceLabel(record, finished.get(record.todo ?? ''));
    return {
      evidence: records.map((record) => ({ ...record, fresh: isCurrent(g, record, code), proof: proofOf(record) })),
    };
  });
}
