import type { Session } from '../app/session/session.ts';
import { redacted } from '../core/secrets.ts';
import type { RunControl } from '../engine/supervisor/options.ts';
import type { GoalSummary } from '../reports/overview.ts';
import type { Reading } from '../reports/reading.ts';
import { type TodoDiff, todoDiff } from '../reports/todo-diff.ts';
import { readLogEnd } from '../system/log-file.ts';
import { clonePathIn, privateFolder } from '../workspace/clone/folders.ts';
import { graphLayout } from './graph-layout.ts';
import type { BoardReader } from './reader.ts';
import type { Route } from './route.ts';
import { type BoardGoal, type BoardRun, goalIdOf, type View } from './view.ts';

/** A Goal with more finished Todos than this has its history read only for a view that needs it. */
const SMALL_HISTORY = 500;
const LOG_END_BYTES = 16 * 1024;

export async function boardGoal(reading: Reading, id: string, withHistory: boolean): Promise<BoardGoal | undefined> {
  const detail = await reading.detail(id, { withHistory });
  return detail && { ...detail, graph: graphLayout(detail) };
}

function needsHistory(route: Route, { counts: { done = 0, superseded = 0, dropped = 0 } }: GoalSummary) {
  const isAsked = route.todo || route.find || route.state || route.show_evidence;
  return !!isAsked || done + superseded + dropped <= SMALL_HISTORY;
}

function logEnd(path: string): string {
  const text = readLogEnd(path, LOG_END_BYTES);
  // A first line that was cut may hold the rest of a credential, which could not be recognised.
  return redacted(Buffer.byteLength(text) < LOG_END_BYTES ? text : text.slice(text.indexOf('\n') + 1 || text.length));
}

function boardRun(control: RunControl): BoardRun {
  const { now, landing, goals, jobs } = control.view();
  return { now, landing, goals, jobs: jobs.map((job) => ({ ...job, log_end: job.turn && logEnd(job.turn.log) })) };
}

/** Gives the view of a route as things stand. What it works out for a Goal serves until the state is read again. */
export function liveViews(session: Session, reader: BoardReader, options: { run?: RunControl; readOnly?: string }) {
  let last: Reading | undefined;
  const goals = new Map<string, Promise<BoardGoal | undefined>>();
  const diffs = new Map<string, Promise<TodoDiff | undefined>>();
  const once = <T>(known: Map<string, T>, key: string, make: () => T) =>
    known.get(key) ?? known.set(key, make()).get(key);

  return async (route: Route): Promise<View> => {
    const { state, reading } = await reader.read();
    if (reading !== last) for (const known of [goals, diffs]) known.clear();
    last = reading;
    const run = options.run && boardRun(options.run);
    const view = { state, route, run, isLive: true, readOnly: options.readOnly };
    const id = goalIdOf(state, route, run);
    const summary = state.goals.find(({ goal_id }) => goal_id === id);
    if (!id || !summary) return view;
    const withHistory = needsHistory(route, summary);
    const goal = await once(goals, `${id} ${withHistory}`, () => boardGoal(reading, id, withHistory));
    const todo = goal?.todos.find((each) => each.id === route.todo);
    if (!goal || !todo) return { ...view, goal };
    const diff = await once(diffs, `${id} ${todo.id}`, () =>
      todoDiff(session, goal, todo, [clonePathIn(privateFolder(session.repo, session.options.env))]),
    );
    return { ...view, goal, diff };
  };
}
