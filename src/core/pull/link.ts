import { splitCondition, watchedConditions } from '../condition/condition.ts';
import type { Draft } from '../draft.ts';
import { linkHandoverPull } from '../landing/handover.ts';
import { awaitedHandover } from '../landing/standing.ts';
import { type GoalState, type Pull, type Todo, unique } from '../model.ts';
import { after, durationMs, reached } from '../time.ts';
import { updateTodo } from '../todo/find.ts';
import { branchFor } from '../todo/work.ts';
import { isOurs, pullOf, watchPull } from './standing.ts';

/** A pull request that a list showed. A fork's has no `branch` or `head`, since anybody can choose those. */
export interface Sighting {
  number: number;
  state: Pull['state'];
  url: string;
  head?: string;
  branch?: string;
}

/** Todos that have a branch and no pull request to carry it. One that just finished may get its PR afterwards. */
function awaitingPull(tx: Draft, g: GoalState): Todo[] {
  // Their work lands on the Goal's branch, which has one pull request for all.
  if (g.goal.into) return [];
  const finished = g.progress.recent.flatMap(
    ({ id, status, branch }) => (status === 'done' && branch && tx.finished(g, id)) || [],
  );
  return [...g.todos.values(), ...finished].filter(
    (todo) => branchFor(g, todo) && !todo.code?.merged && (!todo.pr || pullOf(g, todo)?.state === 'closed'),
  );
}

/** The Goal's own branch, while it is handed over and has no pull request that could be merged. */
function branchWithoutPull(g: GoalState): string | undefined {
  const handover = awaitedHandover(g);
  return handover && (!handover.pr || g.pulls.get(String(handover.pr))?.state === 'closed') ? g.goal.into : undefined;
}

const awaitedByConditions = (g: GoalState) =>
  watchedConditions(g)
    .map(splitCondition)
    .flatMap(([kind, branch]) => (kind === 'pr_open' ? branch : []));

/** The branches whose pull requests the Goal is looking for. */
export const soughtBranches = (tx: Draft, g: GoalState) =>
  unique([
    ...awaitingPull(tx, g).flatMap((todo) => (todo.branch || todo.code ? (branchFor(g, todo) ?? []) : [])),
    ...awaitedByConditions(g),
    ...[branchWithoutPull(g) ?? []].flat(),
  ]);

/** A branch name is used again after a merge, so a merged PR is linked only by its very commit. */
export function linkPulls(tx: Draft, g: GoalState, sightings: Sighting[]) {
  for (const todo of awaitingPull(tx, g)) {
    const found =
      sightings.find(({ state, branch }) => state === 'open' && branch === branchFor(g, todo)) ??
      sightings.find(({ state, head }) => state !== 'closed' && head && head === todo.code?.commit);
    if (!found || found.number === todo.pr) continue;
    unlink(g, todo);
    todo.pr = found.number;
    watchPull(tx, g, found.number).todos.push(todo.id);
    updateTodo(tx, g, todo);
    tx.emit(g, 'pull_linked', { pr: String(found.number), todo: todo.id });
  }
  const own = sightings.find(({ state, branch }) => state === 'open' && branch && branch === branchWithoutPull(g));
  if (own) linkHandoverPull(tx, g, own);
  const awaited = awaitedByConditions(g);
  for (const { number, state, branch } of sightings) {
    if (state === 'open' && awaited.includes(branch ?? '')) watchPull(tx, g, number);
  }
}

export function unlink(g: GoalState, todo: Todo) {
  const pull = pullOf(g, todo);
  if (pull) pull.todos = pull.todos.filter((id) => id !== todo.id);
  todo.pr = undefined;
}

/** How long the CI of a merge commit is waited for. Many repositories run none. */
const MERGE_WATCH = durationMs('3d');

/** Whether the forge may yet say something of this PR that matters. */
export function isWatched(g: GoalState, pull: Pull, now: string): boolean {
  if (pull.state === 'closed') return isOurs(g, pull) && !pull.dismissed;
  if (pull.state !== 'merged' || pull.repairs?.some(({ todo }) => g.todos.has(todo))) return true;
  const passed = pull.ci?.status === 'passed' && pull.ci.commit === pull.merge_commit;
  return !passed && !reached(after(pull.since, MERGE_WATCH), now);
}

/** Whether the Goal looks for a pull request, or has one of which the forge may have news. */
export const followsPulls = (tx: Draft, g: GoalState) =>
  soughtBranches(tx, g).length > 0 || [...g.pulls.values()].some((pull) => isWatched(g, pull, tx.now));
