import type { Session } from '../app/session/session.ts';
import type { RunControl } from '../engine/supervisor/options.ts';
import type { GoalSummary } from '../reports/overview.ts';
import type { Reading } from '../reports/reading.ts';
import type { LiveCode } from './code/live-code.ts';
import { graphLayout } from './graph-layout.ts';
import { localLogs } from './local-logs.ts';
import type { BoardReader } from './reader.ts';
import type { Route } from './route.ts';
import { type BoardGoal, goalIdOf, homeGoal, type View } from './view.ts';

/** A Goal with more finished Todos than this has its history read only for a view that needs it. */
const SMALL_HISTORY = 500;

export async function boardGoal(reading: Reading, id: string, withHistory: boolean): Promise<BoardGoal | undefined> {
  const detail = await reading.detail(id, { withHistory });
  return detail && { ...detail, graph: graphLayout(detail) };
}

const showsCode = ({ todo, changes }: Route) => !!(todo || changes);

function needsHistory(route: Route, { counts: { done = 0, superseded = 0, dropped = 0 } }: GoalSummary) {
  const isAsked = showsCode(route) || route.find || route.state || route.show_evidence;
  return !!isAsked || done + superseded + dropped <= SMALL_HISTORY;
}

/** Gives the view of a route as things stand. What it works out for a Goal serves until the state is read again. */
export class LiveViews {
  /** The Goals that a page has shown. */
  readonly visited = new Set<string>();
  private last?: Reading;
  private lastWork?: string;
  private readonly goals = new Map<string, Promise<BoardGoal | undefined>>();
  private loadedCode?: Promise<LiveCode>;

  constructor(
    private readonly session: Session,
    private readonly reader: BoardReader,
    private readonly options: { run?: RunControl; readOnly?: string },
  ) {}

  /** Only a page with a diff loads the grammars. */
  private get code() {
    this.loadedCode ??= import('./code/live-code.ts').then(({ LiveCode }) => new LiveCode(this.session));
    return this.loadedCode;
  }

  private async withoutCode(route: Route): Promise<View> {
    const run = this.options.run?.view();
    // A job that has begun or ended a turn has changed the state, and the page must not show the one without the other.
    const work = JSON.stringify([run?.jobs.map(({ turn }) => turn?.id), run?.landing]);
    if (work !== (this.lastWork ?? work)) this.reader.askSoon();
    this.lastWork = work;
    const { state, reading } = await this.reader.read();
    if (reading !== this.last) this.goals.clear();
    this.last = reading;
    const view = { state, route, run, home: homeGoal(state, run), isLive: true, readOnly: this.options.readOnly };
    const id = goalIdOf(view);
    const summary = state.goals.find(({ goal_id }) => goal_id === id);
    if (!id || !summary) return view;
    this.visited.add(id);
    const withHistory = needsHistory(route, summary);
    const key = `${id} ${withHistory}`;
    if (!this.goals.has(key)) this.goals.set(key, boardGoal(reading, id, withHistory));
    return { ...view, goal: await this.goals.get(key), logs: localLogs(this.session, id) };
  }

  async viewOf(route: Route): Promise<View> {
    const view = await this.withoutCode(route);
    return showsCode(route) ? { ...view, code: await (await this.code).shownOn(view) } : view;
  }

  /** `route.ids` names the files, and `route.whole` asks for their unchanged lines too. */
  async linesOf(route: Route): Promise<string> {
    return (await this.code).linesFor(await this.withoutCode(route), route.ids?.split(',') ?? [], !!route.whole);
  }
}
