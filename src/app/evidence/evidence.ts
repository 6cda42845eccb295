import { pinCheck, requirePinned } from '../../core/checks.ts';
import type { Draft } from '../../core/draft.ts';
import { isCurrent, recordRun, stateEvidence } from '../../core/evidence.ts';
import { requireUnclosed } from '../../core/goal/select.ts';
import { typedId } from '../../core/ids.ts';
import type { Evidence, GoalState } from '../../core/model.ts';
import { findTodo } from '../../core/todo/find.ts';
import { codeOf, seeWorkTree } from '../../git/worktree.ts';
import type { Session } from '../session/session.ts';
import { recordedFailure, runCheck } from './checks.ts';

const shown = (tx: Draft, g: GoalState, { evidence }: { evidence: string }) => ({
  evidence: (tx.evidence.find(({ record }) => record.id === evidence)?.record ??
    tx.allEvidence(g).find(({ id }) => id === evidence)) as Evidence,
});

/** Records a proposal or an observation, on the caller's word. */
export async function addEvidence(
  session: Session,
  input: { text: string; todo: string; tier?: string; url?: string },
) {
  const code = await seeWorkTree(session.repo);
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
  const gather = async () => {
    await session.peek((tx) => target(tx, session.goal(tx)));
    return { code: codeOf(await seeWorkTree(session.repo)), ...(await runCheck(session, name)) };
  };
  const facts = (await session.isRepeat()) ? undefined : await gather();
  const record = (tx: Draft, g: GoalState) => {
    const { run, code } = facts as NonNullable<typeof facts>;
    const todo = target(tx, g);
    pinCheck(tx, g, name);
    tx.say(g, `Record that ${run.summary}${todo ? ` for ${todo.id}` : ''}`);
    return { evidence: recordRun(tx, g, { ...run, url: input.url }, code, todo).id };
  };
  const written = await session.change('evidence run', input, record, shown);
  if (written.evidence.result === 'passed') return written;
  throw recordedFailure(
    { code: 'validation_failed', message: `${written.evidence.summary}. That is recorded.` },
    written,
    facts ? [facts] : [],
    ['loopx evidence list'],
  );
}

/** Oldest first. `fresh` says whether it saw the code that this work tree holds. */
export async function listEvidence(session: Session, input: { todo?: string } = {}) {
  const code = await seeWorkTree(session.repo);
  return session.read((tx) => {
    const g = session.goal(tx);
    const todo = input.todo === undefined ? undefined : findTodo(tx, g, input.todo).id;
    return {
      evidence: tx
        .allEvidence(g)
        .flatMap((record) => (!todo || record.todo === todo ? { ...record, fresh: isCurrent(g, record, code) } : [])),
    };
  });
}
