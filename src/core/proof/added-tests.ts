/** Tells the tests that a Goal has added from those that were there before it. In doubt, a test is an old one. */

import type { Draft } from '../draft.ts';
import { type CheckChange, type GoalState, type Todo, unique } from '../model.ts';
import { parseLoss } from './results/lost.ts';

const MOST_KEPT = 200;

/** The most paths in the record of a changed check. */
export const MOST_CHANGED_PATHS = 50;

type Changed = Pick<CheckChange, 'paths' | 'lost_tests' | 'added_by_goal'>;

export interface ChangedTest {
  title: string;
  fate: string;
  /** It was there before the Goal. */
  isOld: boolean;
}

/** What a merge of the base branch or a revert brings in is not the Goal's own. */
export function recordAddedTests(todo: Todo, added: string[] = []) {
  if (added.length && !todo.merges_base && !todo.reverts)
    todo.added_tests = unique([...(todo.added_tests ?? []), ...added]).slice(0, MOST_KEPT);
}

/** Where the runner names no tests, their files stand for them. The Todo's own new files do only if there is no other. */
export function testsIn(
  { lost_tests = [], paths, added_by_goal = [] }: Changed,
  todo: Pick<Todo, 'added_tests'>,
): ChangedTest[] {
  const edited = paths.filter((path) => !todo.added_tests?.includes(path));
  const files = (edited.length ? edited : paths).map((title) => ({ title, fate: 'changed' }));
  const tests = lost_tests.length ? lost_tests.map(parseLoss) : files;
  return tests.map((test) => ({ ...test, isOld: !added_by_goal.includes(test.title) }));
}

/** The tests in a Todo's change that other Todos of the Goal have added. */
export function addedByGoal(tx: Draft, g: GoalState, todo: Todo, change: Changed): string[] | undefined {
  // A full list of files may have left out an old one.
  if (!change.lost_tests && change.paths.length >= MOST_CHANGED_PATHS) return undefined;
  const others = [...tx.allFinished(g), ...g.todos.values()].filter(({ id }) => id !== todo.id);
  const added = new Set(others.flatMap(({ added_tests = [] }) => added_tests));
  const titles = testsIn(change, {}).flatMap(({ title }) => (added.has(title) ? title : []));
  return titles.length ? titles : undefined;
}
