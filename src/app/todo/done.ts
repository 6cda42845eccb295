import { hasPassed } from '../../core/evidence.ts';
import { required } from '../../core/text.ts';
import { requireSubmittable, submitWork } from '../../core/todo/done.ts';
import { liveTodo } from '../../core/todo/find.ts';
import { observe } from '../condition/observe.ts';
import { checkedWrite } from '../evidence/checked-write.ts';
import { resultsOf, runChecks } from '../evidence/checks.ts';
import type { Session } from '../session/session.ts';
import { updateMemo } from '../turn/memo.ts';
import { shownTodo } from './todo.ts';
import { briefOn, inspectWork } from './work.ts';

async function gather(session: Session, id: string, offer: { summary: string; strict?: boolean }) {
  const brief = await session.peek((tx) => briefOn(tx, session.goal(tx), liveTodo(tx, session.goal(tx), id)));
  const { work, observed } = await inspectWork(session, brief);
  const submission = { ...offer, done: true, work };
  await session.peek((tx) => requireSubmittable(tx, session.goal(tx), liveTodo(tx, session.goal(tx), id), submission));
  const runs = await runChecks(
    session,
    brief.checks.filter((name) => !hasPassed(brief.todo, name, work.code)),
  );
  return {
    submission,
    runs,
    observed: new Map([...observed, ...(await observe(session, brief.goal.id, brief.effects))]),
  };
}

/** Completes a Todo outside a turn. Checks that have not passed on this very code are run first. */
export async function completeTodo(session: Session, input: { id: string; summary: string; strict?: boolean }) {
  session.identity.requireMayFinish();
  const offer = { summary: required(input.summary, 'The summary'), strict: input.strict };
  return checkedWrite(session, {
    command: 'todo done',
    input,
    facts: () => gather(session, input.id, offer),
    decide(tx, g, { submission, runs, observed }) {
      const todo = liveTodo(tx, g, input.id);
      tx.observe(observed);
      const failure = submitWork(tx, g, todo, submission, resultsOf(runs));
      if (failure) tx.emit(g, 'completion_failed', { todo: todo.id, text: failure.message });
      return { todo: todo.id, failure };
    },
    present: (tx, g, result) => ({ ...shownTodo(tx, g, result), failure: result.failure }),
    onWritten({ goal_id, changed }, failure) {
      const { kind, id } = session.context().actor;
      if (changed && !failure && kind === 'agent') updateMemo(session, goal_id, id, { base: undefined });
    },
    next: ({ todo }) => [`loopx todo show ${todo.id}`],
  });
}
