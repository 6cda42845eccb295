/** What correcting an answer would set in motion, so that a person can be told first. */

import type { Draft } from '../core/draft.ts';
import type { AnswerInput } from '../core/gate/answer.ts';
import { correctAnswer } from '../core/gate/correct.ts';
import { findGate } from '../core/gate/find.ts';
import type { GoalState, Todo } from '../core/model.ts';
import { versionOf } from './versions.ts';

/** Changes with all that decides which work rests on an answer. */
export const workVersion = (tx: Draft, g: GoalState) =>
  versionOf(
    g.goal.status,
    tx.allTodos(g).map(({ id, status, claim, code, depends_on }) => [id, status, !!(claim || code), depends_on]),
  );

function fateOf(was: Todo['status'] | undefined, { id, status }: Todo, revisit: string[]): string | undefined {
  if (status === was) return revisit.includes(id) ? 'is looked at again by an agent' : undefined;
  if (status !== 'open') return `becomes ${status.replace('_', ' ')}`;
  return was === 'dropped' ? 'was dropped, and is taken up again' : 'is finished, and is reopened';
}

/** Makes the correction on a draft that is thrown away, and gives a sentence for each thing that it changed. */
export function effectsOfCorrection(tx: Draft, g: GoalState, id: string, input: AnswerInput): string[] {
  const statuses = new Map(tx.allTodos(g).map((todo) => [todo.id, todo.status]));
  const before = { status: g.goal.status, replan: JSON.stringify(g.progress.replan) };
  const { revisit } = correctAnswer(tx, g, findGate(g, id), input);
  const todos = tx.allTodos(g).flatMap((todo) => {
    const fate = fateOf(statuses.get(todo.id), todo, revisit);
    return fate ? `Todo "${todo.id}" (${todo.title}) ${fate}.` : [];
  });
  const { replan } = g.progress;
  return [
    ...todos.sort(),
    ...(replan && JSON.stringify(replan) !== before.replan ? ['The work is planned again.'] : []),
    ...(g.goal.status === before.status
      ? []
      : [`The Goal is ${g.goal.status === 'active' ? 'resumed' : g.goal.status}.`]),
  ];
}
