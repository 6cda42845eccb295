import { pullNamedBy, watchedConditions } from '../condition/condition.ts';
import type { Draft } from '../draft.ts';
import { awaitedHandover, isGoalPull } from '../landing/standing.ts';
import type { GoalState, Pull, Todo } from '../model.ts';
import { isGreen } from './verdict.ts';

/** The order of `g.pulls` depends on what a process has cached, and every process must word a status alike. */
export const pullsByNumber = (g: GoalState) => [...g.pulls.values()].sort((a, b) => Number(a.id) - Number(b.id));

export const pullOf = (g: GoalState, todo: Todo) => (todo.pr ? g.pulls.get(String(todo.pr)) : undefined);

/** What a linked PR waits for. Nothing, while an agent still has work on it or when it holds nothing back. */
export function pullWaitsFor(g: GoalState, pull: Pull): 'ci' | 'review' | 'reopening' | undefined {
  // The Goal's own pull request is waited for as its hand-over, whatever CI it has or lacks.
  if (isGoalPull(g, pull) && !pull.dismissed && pull.state === 'closed' && awaitedHandover(g)) return 'reopening';
  if (pull.dismissed || pull.todos.length === 0) return undefined;
  const live = pull.todos.flatMap((id) => g.todos.get(id) ?? []);
  // A PR is not ready while one of its Todos is unfinished. The exception is a Todo that waits for another one while
  // some work is in review: it may be waiting for this PR to merge, and then neither would ever move.
  const someInReview = live.some((todo) => todo.status === 'in_review');
  const waitsForOther = (todo: Todo) => todo.status === 'deferred' || todo.depends_on.some((id) => g.todos.has(id));
  if (live.some((todo) => todo.status !== 'in_review' && !(someInReview && waitsForOther(todo)))) return undefined;
  if (pull.state === 'closed') return 'reopening';
  if (pull.state === 'merged') return undefined;
  if (!isGreen(pull)) return 'ci';
  return live.length > 0 ? 'review' : undefined;
}

/** Whether a fault of this PR is the Goal's to repair. One that a Condition merely names is somebody else's. */
export const isOurs = (g: GoalState, pull: Pull) => pull.todos.length > 0 || isGoalPull(g, pull);

/** The key of the notice that a PR is a draft. */
export const draftNotice = (pull: Pull) => `draft:${pull.id}`;

export const objectors = (pull: Pick<Pull, 'reviews'>) =>
  (pull.reviews ?? []).flatMap(({ by, verdict }) => (verdict === 'changes_requested' ? by : []));

export const isApproved = (pull: Pull) =>
  objectors(pull).length === 0 && !!pull.reviews?.some(({ verdict }) => verdict === 'approved');

export function watchPull(tx: Draft, g: GoalState, number: number | string): Pull {
  const id = String(number);
  const pull = g.pulls.get(id) ?? { id, state: 'unknown', todos: [], since: tx.now };
  g.pulls.set(id, pull);
  return pull;
}

/** Gives every PR that a Todo or a Condition names a record, for sync to fill in. */
export function watchPulls(tx: Draft, g: GoalState) {
  for (const pull of g.pulls.values()) {
    pull.todos = pull.todos.filter((id) => !g.todos.has(id) || String(g.todos.get(id)?.pr) === pull.id);
  }
  const watch = (number: number) => {
    if (!g.pulls.has(String(number))) tx.emit(g, 'pull_watched', { pr: String(number) });
    return watchPull(tx, g, number);
  };
  for (const todo of g.todos.values()) {
    const pull = todo.pr ? watch(todo.pr) : undefined;
    if (pull && !pull.todos.includes(todo.id)) pull.todos.push(todo.id);
  }
  for (const number of watchedConditions(g).map(pullNamedBy)) if (number) watch(number);
}

/** The Todos that a pull request carries, finished ones too. */
export const linkedTodos = (tx: Draft, g: GoalState, pull: Pull): Todo[] =>
  pull.todos.flatMap((id) => g.todos.get(id) ?? tx.finished(g, id) ?? []);
