import { splitCondition, watchedConditions } from '../condition.ts';
import type { Draft, Verdict } from '../draft.ts';
import type { GoalState, Pull, Todo } from '../model.ts';

export function pullVerdict(g: GoalState, kind: 'pr_open' | 'ci_passed' | 'pr_merged', argument: string): Verdict {
  if (kind === 'pr_open') {
    const opened = (pull: Pull) => pull.branch === argument && (pull.state === 'open' || pull.state === 'merged');
    return [...g.pulls.values()].some(opened) ? 'met' : 'pending';
  }
  const pull = g.pulls.get(argument);
  if (pull?.state === 'closed') return 'impossible';
  // An open PR may have had a push since it was read, so its CI counts only in the draft that reads it.
  return pull?.state === 'merged' && (kind === 'pr_merged' || isGreen(pull)) ? 'met' : 'pending';
}

export const pullOf = (g: GoalState, todo: Todo) => (todo.pr ? g.pulls.get(String(todo.pr)) : undefined);

/** CI passed on the commit that counts now. */
export const isGreen = (pull: Pull) =>
  pull.ci?.status === 'passed' && [pull.head, pull.merge_commit].includes(pull.ci.commit);

/** What a linked PR waits for. Nothing, while an agent still has work on it or when it holds nothing back. */
export function pullWaitsFor(g: GoalState, pull: Pull): 'ci' | 'review' | 'reopening' | undefined {
  if (pull.dismissed || pull.todos.length === 0) return undefined;
  const live = pull.todos.flatMap((id) => g.todos.get(id) ?? []);
  // Beside work in review, a Todo that waits for another hides nothing: it may be waiting for this very merge.
  const reviewing = live.some((todo) => todo.status === 'in_review');
  const follows = (todo: Todo) => todo.status === 'deferred' || todo.depends_on.some((id) => g.todos.has(id));
  if (live.some((todo) => todo.status !== 'in_review' && !(reviewing && follows(todo)))) return undefined;
  if (pull.state === 'closed') return 'reopening';
  if (pull.state === 'merged') return undefined;
  if (!isGreen(pull)) return 'ci';
  return live.length > 0 ? 'review' : undefined;
}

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
  for (const todo of g.todos.values()) {
    const pull = todo.pr ? watchPull(tx, g, todo.pr) : undefined;
    if (pull && !pull.todos.includes(todo.id)) pull.todos.push(todo.id);
  }
  for (const [kind, number] of watchedConditions(g).map(splitCondition)) {
    if (kind === 'ci_passed' || kind === 'pr_merged') watchPull(tx, g, number);
  }
}
