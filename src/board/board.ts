import type { Session } from '../app/session/session.ts';
import { byAgent } from '../core/people.ts';
import type { RunControl } from '../engine/supervisor/options.ts';
import { act, type Form } from './acts.ts';
import { newKey } from './key.ts';
import { boardGoal, LiveViews } from './live-view.ts';
import { logPiece } from './log-piece.ts';
import { documentOf } from './page.ts';
import { BoardReader, type Pace } from './reader.ts';
import { type BoardServer, type Site, serve } from './server.ts';
import { type BoardSnapshot, isBeingRun, snapshotView } from './view.ts';
import { drawBoard } from './views/board.ts';

/** The state as it is now, with these Goals in full, or with all. */
async function takeSnapshot(reader: BoardReader, goalIds?: string[]): Promise<BoardSnapshot> {
  await reader.refresh();
  const { state, reading } = await reader.read();
  const goals = [];
  for (const id of goalIds ?? state.goals.map(({ goal_id }) => goal_id)) goals.push(await boardGoal(reading, id, true));
  return { state, goals: goals.filter((goal) => !!goal) };
}

export async function snapshotPage(session: Session) {
  // Unlike the live board, a snapshot falls back to what was last fetched only under --offline.
  const { warnings } = await session.read(() => ({}));
  const never = Number.POSITIVE_INFINITY;
  const snapshot = await takeSnapshot(new BoardReader(session, { freshMs: never, staleMs: never }));
  return { revision: snapshot.state.revision, warnings, page: documentOf(snapshotView(snapshot, {}), { snapshot }) };
}

export interface BoardOptions {
  port?: number;
  /** The caller can show the key to the person who started it, and to nobody else. Otherwise there is no key. */
  canShowKey?: boolean;
  run?: RunControl;
  pace?: Partial<Pace>;
}

export interface ServedBoard extends BoardServer {
  /** What a person types into the page in order to act. It exists only in this process's memory. */
  key?: string;
  /** Why there is no key. */
  readOnly?: string;
}

function whyReadOnly(person: Session, { canShowKey }: BoardOptions): string | undefined {
  if (byAgent(person.context().actor)) return 'This board is read-only, because an agent started it.';
  if (!canShowKey) return 'This board is read-only, because it was not started on a terminal.';
  return person.options.offline ? 'This board is read-only, because it was started with --offline.' : undefined;
}

/** Serves the live board. While the remote cannot be reached it shows what was last fetched, and says so. */
export async function serveBoard(session: Session, options: BoardOptions = {}): Promise<ServedBoard> {
  const person = session.with({ as_person: true, not_secret: false, op_id: undefined, command: undefined });
  const [readOnly, { run }] = [whyReadOnly(person, options), options];
  const reader = new BoardReader(session, options.pace);
  const views = new LiveViews(session, reader, { run, readOnly });
  // A missing state branch or a wrong Goal is better told on the terminal than in the browser.
  await reader.refresh();
  await views.viewOf({});

  const key = newKey();
  // After a refusal too, the page must next see what stands now.
  const actAndRead = (form: Form) =>
    act(person, form, isBeingRun(run?.view(), form.goal)).finally(() => reader.refresh().catch(() => undefined));
  const site: Site = {
    page: async (serving) => documentOf(await views.viewOf({}), { serving }),
    view: async (route) => drawBoard(await views.viewOf(route)).text,
    lines: (route) => views.linesOf(route),
    log: (route) => logPiece(session, route),
    async ending() {
      const stopped = { readOnly, run: run && { goals: run.view().goals } };
      return { ...(await takeSnapshot(reader, [...views.visited])), stopped };
    },
    acting: readOnly ? { readOnly } : { key, act: actAndRead },
  };
  return { ...(await serve(site, session, options.port)), ...(readOnly ? { readOnly } : { key }) };
}
