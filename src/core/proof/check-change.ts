/** A change to the files of a check, which the old tests do not survive. A person sees it with its reason. */

import type { Draft } from '../draft.ts';
import { putGate } from '../gate/open.ts';
import { derivedId } from '../ids.ts';
import { hasOwnBranch } from '../landing/standing.ts';
import { type CheckChange, type GoalState, type Todo, unique } from '../model.ts';
import { clip, listed, oneLine } from '../text.ts';
import { findTodo } from '../todo/find.ts';
import { addNote } from '../todo/note.ts';
import { addedByGoal, recordAddedTests, testsIn } from './added-tests.ts';
import { type Proof, reasonFor } from './proof.ts';

const RESTORE = 'restore';

/** Makes the Todo's record say what this work changes. What an earlier completion of the Todo changed stays. */
export function recordCheckChanges(tx: Draft, g: GoalState, todo: Todo, proof: Proof) {
  const earlier = todo.check_changes ?? [];
  const current = proof.weakened.map((weakened): CheckChange => {
    const { check, paths, lost_tests, diff, digest } = weakened;
    const gate = earlier.find((change) => change.digest === digest)?.gate;
    const reason = reasonFor(todo, weakened, proof) ?? '';
    return { check, reason, paths, lost_tests, added_by_goal: addedByGoal(tx, g, todo, weakened), diff, digest, gate };
  });
  recordAddedTests(todo, proof.added);
  const settled = earlier.filter(({ final }) => final);
  const changes = [...settled, ...current.filter(({ digest }) => !settled.some((each) => each.digest === digest))];
  todo.check_changes = changes.length ? changes : undefined;
  if (proof.reason && current.length === 0) addNote(tx, g, todo, `On its change to the tests: ${proof.reason}`);
}

const questionAbout = (todo: Todo, { check, paths, lost_tests, reason, diff }: CheckChange) =>
  [
    `Todo "${todo.id}" (${oneLine(todo.title, 100)}) changes ${listed(paths)}, and check "${check}" ${lost_tests ? `has lost ${listed(lost_tests, 10)}` : 'fails with the old version'}.`,
    `The agent's reason: "${clip(reason, 2000)}"`,
    `Approve the change, or answer "${RESTORE}" to send the work back. Reject to have the Todo replanned.`,
    '',
    diff,
  ].join('\n');

/**
 * Holds finished work behind a Gate. In a Goal with a branch of its own, the pull request shows the change instead,
 * and a person who completes the Todo has given the reason themselves.
 */
export function askAboutCheckChanges(tx: Draft, g: GoalState, todo: Todo) {
  if (hasOwnBranch(g.goal) || tx.actor.confirmed) return;
  for (const change of todo.check_changes ?? []) {
    if (change.final || g.gates.get(change.gate ?? '')?.answer?.choice === 'approve') continue;
    change.gate = derivedId('g', `${g.goal.id} ${todo.id} ${change.digest} ${g.gates.size}`);
    const question = questionAbout(todo, change);
    putGate(tx, g, { id: change.gate, opened_by: 'loopx', question, options: ['approve', RESTORE], blocks: [todo.id] });
  }
}

/** Whether a person has approved each of these changes of a Todo. Unless given, they are those on its record. */
export function areApproved(g: GoalState, todoId: string, changes?: { digest?: string }[]): boolean {
  const recorded = g.todos.get(todoId)?.check_changes ?? [];
  const approved = recorded.filter(({ final, gate }) => final || g.gates.get(gate ?? '')?.answer?.choice === 'approve');
  return (changes ?? recorded).every(({ digest }) => approved.some((each) => each.digest === digest));
}

/** Takes a change that a person has sent back off the record, and returns what its agent must be told. */
export function takeRefusedChange(g: GoalState, todo: Todo): string | undefined {
  for (const change of todo.check_changes ?? []) {
    const answer = g.gates.get(change.gate ?? '')?.answer;
    if (answer?.choice !== RESTORE) continue;
    todo.check_changes = todo.check_changes?.filter((other) => other !== change);
    return `${answer.by} wants ${listed(change.paths)} restored.${answer.note ? ` ${answer.note}` : ''}`;
  }
  return undefined;
}

/** The changed checks of all the work that a Goal has finished or offered, for its pull request and a merge policy. */
export const changedChecks = (tx: Draft, g: GoalState) =>
  [...tx.allFinished(g), ...g.todos.values()].flatMap(({ id, status, check_changes = [] }) =>
    check_changes.flatMap((change) => (change.final || status === 'in_review' ? { todo: id, ...change } : [])),
  );

/** The Todos among those that changed or removed a test from before the Goal. */
export const todosChangingOldTests = (tx: Draft, g: GoalState): string[] =>
  unique(
    changedChecks(tx, g).flatMap(({ todo, ...change }) =>
      testsIn(change, findTodo(tx, g, todo)).some(({ isOld }) => isOld) ? todo : [],
    ),
  );
