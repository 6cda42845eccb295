import type { Session } from '../../app/session/session.ts';
import { shownTodo } from '../../app/todo/todo.ts';
import type { Draft } from '../../core/draft.ts';
import { invalid } from '../../core/errors.ts';
import type { GoalState, TodoPlan } from '../../core/model.ts';
import { addTodo } from '../../core/todo/edit.ts';
import { adapterFor } from '../adapters.ts';
import { titleOf, todoBodyOf } from './request-text.ts';

/** `todo add --issue N` with no title: the issue gives the title, the body and the labels, as quoted data. */
export async function addTodoFromIssue(session: Session, input: TodoPlan & { issue: number }) {
  const repository = await adapterFor(session).code();
  const issue = await repository.issue(input.issue);
  if (!issue || issue.isPull) {
    const message = issue
      ? `#${input.issue} is a pull request, not an issue.`
      : `${repository.name} has no issue #${input.issue}.`;
    throw invalid('unknown_issue', message, `loopx todo add "TITLE"${issue ? ` --pr ${input.issue}` : ''}`);
  }
  const todo = {
    ...input,
    title: titleOf(issue),
    body: input.body ?? todoBodyOf(issue),
    labels: input.labels ?? issue.labels,
  };
  const rule = (tx: Draft, g: GoalState) => {
    const known = tx
      .allTodos(g)
      .find(({ issue: number, status }) => number === input.issue && status !== 'dropped' && status !== 'superseded');
    if (known) tx.warnings.push(`Issue #${input.issue} is Todo "${known.id}" already, so none was added.`);
    return { todo: (known ?? Object.assign(addTodo(tx, g, todo), { quoted: true })).id };
  };
  return session.change('todo add', input, rule, shownTodo);
}
