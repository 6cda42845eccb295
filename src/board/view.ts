/** What the functions in views/ are given. They are pure, and run in the server and, for a snapshot, in the browser. */

import type { Review } from '../app/proposal/review.ts';
import type { JobView, RunView } from '../engine/supervisor/options.ts';
import type { GoalDetail } from '../reports/goal-detail.ts';
import type { Overview } from '../reports/overview.ts';
import type { TodoDiff } from '../reports/todo-diff.ts';
import type { GraphLayout } from './graph-layout.ts';
import type { Route } from './route.ts';

export interface BoardState extends Overview {
  revision: string;
  /** Those that are not in the state yet. */
  proposals: Review[];
  /** Why this may not be the newest state. Unset only when the state's authority has just confirmed it. */
  doubt?: { cause: string; confirmed_at?: string };
}

export interface BoardGoal extends GoalDetail {
  graph: GraphLayout;
}

export interface BoardRun extends Pick<RunView, 'now' | 'landing' | 'goals'> {
  jobs: (JobView & { log_end?: string })[];
}

/** All that a snapshot holds. */
export interface BoardSnapshot {
  state: BoardState;
  goals: BoardGoal[];
}

export interface View {
  state: BoardState;
  route: Route;
  /** The Goal of the route, and the diff of its Todo. */
  goal?: BoardGoal;
  diff?: TodoDiff;
  run?: BoardRun;
  isLive: boolean;
  /** Why nobody can act here. Unset when the holder of the key can. */
  readOnly?: string;
}

/** The Goal that a route shows. With none named, it is the only one that is being run, or the only open one. */
export function goalIdOf({ goals }: Overview, route: Route, run?: Pick<RunView, 'goals'>): string | undefined {
  if (route.goal || route.goals) return route.goal;
  const candidates = [run?.goals ?? [], goals.filter(({ status }) => status !== 'closed'), goals];
  const [only, another] = candidates.find((each) => each.length > 0) ?? [];
  return another ? undefined : only?.goal_id;
}

export function snapshotView({ state, goals }: BoardSnapshot, route: Route): View {
  const id = goalIdOf(state, route);
  const goal = goals.find((each) => each.goal.id === id);
  return { state, route, goal, isLive: false, readOnly: 'A snapshot is read-only.' };
}
