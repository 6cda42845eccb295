import { hasPassed } from '../../core/evidence.ts';
import { type Reasons, reasonsIn } from '../../core/proof/proof.ts';
import { required } from '../../core/text.ts';
import { awaitsHandMerge, confirmMerge, landedKey, requireSubmittable, submitWork } from '../../core/todo/done.ts';
import { findTodo, liveTodo } from '../../core/todo/find.ts';
import { noteFailure } from '../../core/todo/note.ts';
import { CodeRemote } from '../../git/code-remote.ts';
import { resultsOf } from '../../proof/checks.ts';
import { observe } from '../condition/observe.ts';
import { checkedWrite } from '../evidence/checked-write.ts';
import type { Session } from '../session/session.ts';
import { judgeInPlace } from './judge.ts';
import { shownTodo } from './todo.ts';
import { briefOn, inspectWork } from './work.ts';
import { endWork } from './work-record.ts';

export interface CompleteInput extends Reasons {
  id: string;
  summary: string;
  /** Refuse to complete a Todo that has no check. */
  strict?: boolean;
}

async function gather(session: Session, id: string, offer: Omit<CompleteInput, 'id'>) {
  const brief = await session.peek((tx) => briefOn(tx, session.goal(tx), liveTodo(tx, session.goal(tx), id)));
  const { work, record, observed } = await inspectWork(session, brief);
  const submission = { ...offer, done: true, work };
  await session.peek((tx) => requireSubmittable(tx, session.goal(tx), liveTodo(tx, session.goal(tx), id), submission));
  const passed = brief.checks.filter((name) => hasPassed(brief.todo, name, work.code));
  const code = { ...offer, tree: work.code.tree, base: record.before, done: true, passed, outsideTurn: true };
  const { runs, proof } = await judgeInPlace(session, { ...brief, goalId: brief.goal.id }, code);
  return {
    submission: { ...submission, proof },
    record,
    runs,
    observed: new Map([...observed, ...(await observe(session, brief.goal.id, brief.effects))]),
  };
}

/** Completes a Todo that waits for a merge by hand. It runs no check, since the work has passed them. */
async function completeMerged(session: Session, input: CompleteInput, goalId: string, commit: string) {
  const observed = await observe(session, goalId, [landedKey(commit)]);
  const remote = await CodeRemote.read(session.repo);
  const word = { summary: input.summary, defaultTip: remote.tip(remote.defaultBranch) };
  return session.change(
    'todo done',
    input,
    (tx, g) => {
      const todo = liveTodo(tx, g, input.id);
      tx.observe(observed);
      confirmMerge(tx, g, todo, word);
      return { todo: todo.id };
    },
    shownTodo,
  );
}

/** Completes a Todo outside a turn. Checks that have not passed on this very code are run first. */
export async function completeTodo(session: Session, input: CompleteInput) {
  const offer = {
    summary: required(input.summary, 'The summary'),
    strict: input.strict,
    ...reasonsIn(input),
  };
  const merging = await session.peek((tx) => {
    const g = session.goal(tx);
    const todo = findTodo(tx, g, input.id);
    return awaitsHandMerge(g, todo) && todo.code?.commit && { goalId: g.goal.id, commit: todo.code.commit };
  });
  if (merging) return completeMerged(session, input, merging.goalId, merging.commit);
  return checkedWrite(session, {
    command: 'todo done',
    input,
    facts: () => gather(session, input.id, offer),
    decide(tx, g, { submission, runs, observed }) {
      const todo = liveTodo(tx, g, input.id);
      tx.observe(observed);
      const failure = submitWork(tx, g, todo, submission, resultsOf(runs));
      if (failure) tx.emit(g, 'completion_failed', { todo: todo.id, text: failure.message });
      if (failure?.details) noteFailure(tx, g, todo, failure);
      return { todo: todo.id, failure };
    },
    present: (tx, g, result) => ({ ...shownTodo(tx, g, result), failure: result.failure }),
    onWritten({ goal_id, changed, failure }, facts) {
      if (changed && facts && !failure) endWork(session.repo, goal_id, facts.record, { isComplete: true });
    },
    next: ({ todo }) => [`loopx todo show ${todo.id}`],
  });
}
