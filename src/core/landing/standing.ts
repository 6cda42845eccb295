/** Where the work of a Goal with `into` stands on its way to that branch, and from there to the base branch. */

import { openQuestion } from '../gate/ask.ts';
import { blockingGates } from '../gate/blocking.ts';
import { derivedId } from '../ids.ts';
import type { Goal, GoalState, Handover, Pull, Todo } from '../model.ts';
import { byAge } from '../model.ts';
import { isPlanUnsettled, openRequests } from '../steering/requests.ts';
import { msBetween } from '../time.ts';
import { byPlace, Line } from './line.ts';

export const goalBranchName = (goalId: string) => `loopx/goal/${goalId}`;

export const workBranchName = (goalId: string, todoId: string) => `loopx/work/${goalId}/${todoId}`;

/** Whether the work gathers apart from the base branch, so that a person merges it at the end. */
export const hasOwnBranch = ({ into, base }: Goal) => !!into && !!base && into !== base;

/** Whether the Todo has code that `into` does not contain yet. */
export const awaitsLanding = (g: GoalState, todo: Todo) => !!g.goal.into && !!todo.code && !todo.code.merged;

/** The finished Todos that may land now: those in the line of a conflict, and then the rest as they became ready. */
export function readyToLand(g: GoalState, now: string): Todo[] {
  if (!g.goal.into || g.goal.status !== 'active' || openQuestion(g, 'landing') || isPlanUnsettled(g)) return [];
  const blocking = blockingGates(g);
  const line = new Line(g, blocking);
  const since = (todo: Todo) => todo.waiting_since ?? now;
  // What it builds on may have been reopened since it was offered.
  const isFree = (todo: Todo) => blocking.of(todo).length === 0 && !todo.depends_on.some((id) => g.todos.has(id));
  return [...g.todos.values()]
    .filter((todo) => todo.status === 'in_review' && awaitsLanding(g, todo) && isFree(todo) && line.mayLand(todo))
    .sort((a, b) => byPlace(a, b) || msBetween(since(b), since(a)) || byAge(a, b));
}

const SHORT_QUEUE = 4;

/** More work would only age in the queue, and conflict with what is before it. */
export const isLandingFarBehind = (g: GoalState, now: string, jobs: number) =>
  readyToLand(g, now).length > Math.max(jobs, SHORT_QUEUE);

/** Whether a runner may now take reverted work out of `into`. */
export const hasRevertToDo = (g: GoalState) =>
  !!g.progress.reverting && g.goal.status === 'active' && !openQuestion(g, 'landing');

/** Changes with the objective, the acceptance and the checks of the whole Goal. An audit holds only for what it went by. */
export function askedDigest({ objective, acceptance, checks, pins }: Goal): string {
  const names = [...checks, ...acceptance.flatMap(({ check }) => check ?? [])];
  const items = acceptance.map(({ text, check }) => [text, check]);
  return derivedId('a', JSON.stringify([objective, items, names.map((name) => [name, pins?.[name]])]));
}

/** The hand-over, while all that remains is for a person to merge it. */
export function awaitedHandover({
  goal,
  progress: { handover, replan, reverting },
  todos,
}: GoalState): Handover | undefined {
  if (reverting || openRequests({ goal }).length) return undefined;
  if (handover?.asked && handover.asked !== askedDigest(goal)) return undefined;
  return handover && !handover.stale && !handover.merged && !replan && todos.size === 0 ? handover : undefined;
}

/** Whether this is the one pull request of the whole Goal. */
export const isGoalPull = (g: GoalState, pull: Pull) => String(g.progress.handover?.pr) === pull.id;
