/** What the functions in views/ are given. They are pure, and run in the server and, for a snapshot, in the browser. */

import type { Review } from '../app/proposal/review.ts';
import type { Todo } from '../core/model.ts';
import type { RunView } from '../engine/supervisor/options.ts';
import type { Comparison } from '../reports/code/comparisons.ts';
import type { DiffFile } from '../reports/code/files.ts';
import type { Mark } from '../reports/code/unnoticed.ts';
import type { GoalDetail } from '../reports/goal-detail.ts';
import type { Overview } from '../reports/overview.ts';
import type { GraphLayout } from './graph-layout.ts';
import type { Route } from './route.ts';

export interface BoardState extends Overview {
  revision: string;
  /** Those that are not in the state yet. */
  proposals: (Review & { seen: string })[];
  /** Why this may not be the newest state. Unset only when the state's authority has just confirmed it. */
  doubt?: { cause: string; confirmed_at?: string };
}

export interface BoardGoal extends GoalDetail {
  graph: GraphLayout;
}

export type BoardRun = Pick<RunView, 'now' | 'landing' | 'goals' | 'jobs'>;

/** All that a snapshot holds. */
export interface BoardSnapshot {
  state: BoardState;
  goals: BoardGoal[];
  /** Set if it is the last word of a board that has stopped. */
  stopped?: { run?: Pick<RunView, 'goals'>; readOnly?: string };
}

export interface ShownFile extends DiffFile {
  /** Names its lines. It changes with anything in them. */
  id: string;
  marks: Mark[];
  /** When the page gets its lines. Unset if it has none, or too many. */
  comes?: 'with_page' | 'next' | 'on_request';
  /** Its lines as markup, if they come with the page. */
  lines?: string;
}

export interface ShownDiff extends Omit<Comparison, 'paths'> {
  files: ShownFile[];
  /** The lines that no test noticed, with those that this diff does not show. */
  marks: Mark[];
}

/** What taking a Todo out would take: that Todo first. */
export interface Removal {
  todos: Pick<Todo, 'id' | 'title' | 'status'>[];
  seen: string;
}

/** The code on a page. `todos` has only those that it shows. */
export interface ShownCode {
  whole?: ShownDiff;
  todos: Map<string, { diffs: ShownDiff[]; removal?: Removal }>;
}

export interface View {
  state: BoardState;
  route: Route;
  /** The Goal of the route. */
  goal?: BoardGoal;
  /** These three are unset in a snapshot. `logs` has the paths of the Goal's logs on this machine, by name. */
  code?: ShownCode;
  logs?: Map<string, string>;
  run?: BoardRun;
  /** The Goal that an address with no route shows. */
  home?: string;
  isLive: boolean;
  /** Why nobody can act here. Unset when the holder of the key can. */
  readOnly?: string;
}

/** One start of the board. */
export interface Serving {
  start: string;
  /** The next start will have the same address. */
  isKept: boolean;
}

/** What an act would set in motion. `confirmed` goes into the form, to say that the person has seen this. */
export interface Effects {
  effects: string[];
  confirmed: string;
}

/** The whole lines between two positions of a log, as markup. `rest` is a last line that is still being written. */
export interface LogPiece {
  from: number;
  to: number;
  size: number;
  markup: string;
  rest: string;
}

/** The only Goal that is being run, or else the only open one. If all are closed, it is the one that ended last. */
export function homeGoal({ goals }: Overview, run?: Pick<RunView, 'goals'>): string | undefined {
  const latest = goals.toSorted((a, b) => (b.changed_at ?? '').localeCompare(a.changed_at ?? '')).slice(0, 1);
  const candidates = [run?.goals ?? [], goals.filter(({ status }) => status !== 'closed'), latest];
  const [only, another] = candidates.find((each) => each.length > 0) ?? [];
  return another ? undefined : only?.goal_id;
}

export const goalIdOf = ({ route, home }: Pick<View, 'route' | 'home'>) =>
  route.goal || route.goals ? route.goal : home;

export const isBeingRun = (run: Pick<RunView, 'goals'> | undefined, goalId: string | undefined) =>
  !!run?.goals.some(({ goal_id }) => goal_id === goalId);

/** Whether all that the page is about is closed: its Goal, or else every Goal. */
export const showsOnlyClosed = ({ goal, state: { goals } }: View) =>
  goal ? goal.goal.status === 'closed' : goals.length > 0 && goals.every(({ status }) => status === 'closed');

export const canSteer = ({ readOnly, goal }: View) => !readOnly && !!goal && goal.goal.status !== 'closed';

export function snapshotView({ state, goals, stopped }: BoardSnapshot, route: Route): View {
  const home = homeGoal(state, stopped?.run);
  const goal = goals.find((each) => each.goal.id === goalIdOf({ route, home }));
  // The forms of a stopped board stay, with what was typed into them, since it may be started again.
  return {
    state,
    route,
    home,
    goal,
    isLive: !!stopped,
    readOnly: stopped ? stopped.readOnly : 'A snapshot is read-only.',
  };
}
