import { hasPassed } from '../../core/evidence.ts';
import { required } from '../../core/text.ts';
import { requireSubmittable, submitWork } from '../../core/todo/done.ts';
import { liveTodo } from '../../core/todo/find.ts';
import { observe, tell } from '../condition/observe.ts';
import { recordedFailure, runChecks } from '../evidence/checks.ts';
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
    brief,
    submission,
    runs,
    observed: new Map([...observed, ...(await observe(session, brief.goal.id, brief.effects))]),
  };
}

/** Completes a Todo outside a turn. Checks that have not passed on this very code are run first. */
export async function completeTodo(session: Session, input: { id: string; summary: string; strict?: boolean }) {
  session.identity.requireMayFinish();
  const offer = { summary: required(input.summary, 'The summary'), strict: input.strict };
  const facts = (await session.isRepeat()) ? undefined : await gather(session, input.id, offer);
  const { failure, ...written } = await session.change(
    'todo done',
    input,
    (tx, g) => {
      const { submission, runs, observed } = facts as NonNullable<typeof facts>;
      const todo = liveTodo(tx, g, input.id);
      tell(tx, observed);
      const failure = submitWork(
        tx,
        g,
        todo,
        submission,
        runs.map(({ run }) => run),
      );
      if (failure) tx.say(g, `Fail to complete ${todo.id}: ${failure.message}`);
      return { todo: todo.id, failure };
    },
    (tx, g, result) => ({ ...shownTodo(tx, g, result), failure: result.failure }),
  );
  if (failure) throw recordedFailure(failure, written, facts?.runs ?? [], [`loopx todo show ${written.todo.id}`]);
  if (facts?.brief.lane) updateMemo(session, written.goal_id, facts.brief.lane, { base: undefined });
  return written;
}
