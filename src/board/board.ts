import type { Session } from '../app/session/session.ts';
import { byAgent } from '../core/people.ts';
import type { RunControl } from '../engine/supervisor/options.ts';
import { act, type Form } from './acts.ts';
import { newKey } from './key.ts';
import { boardGoal, liveViews } from './live-view.ts';
import { documentOf } from './page.ts';
import { BoardReader, type Pace } from './reader.ts';
import { type BoardServer, serve } from './server.ts';
import { type BoardSnapshot, snapshotView } from './view.ts';
import { drawBoard } from './views/board.ts';

export async function snapshotPage(session: Session) {
  // Unlike the live board, a snapshot falls back to what was last fetched only under --offline.
  const { warnings } = await session.read(() => ({}));
  const reader = new BoardReader(session, { freshMs: Number.POSITIVE_INFINITY, staleMs: Number.POSITIVE_INFINITY });
  await reader.refresh();
  const { state, reading } = await reader.read();
  const snapshot: BoardSnapshot = { state, goals: [] };
  for (const { goal_id } of state.goals) {
    const goal = await boardGoal(reading, goal_id, true);
    if (goal) snapshot.goals.push(goal);
  }
  return { revision: state.revision, warnings, page: documentOf(snapshotView(snapshot, {}), snapshot) };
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
  const readOnly = whyReadOnly(person, options);
  const reader = new BoardReader(session, options.pace);
  const viewOf = liveViews(session, reader, { run: options.run, readOnly });
  // A missing state branch or a wrong Goal is better told on the terminal than in the browser.
  await reader.refresh();
  await viewOf({});

  const key = newKey();
  // After a refusal too, the page must next see what stands now.
  const actAndRead = (form: Form) => act(person, form).finally(() => reader.refresh().catch(() => undefined));
  const server = await serve(
    {
      page: async () => documentOf(await viewOf({})),
      view: async (route) => drawBoard(await viewOf(route)).text,
      acting: readOnly ? { readOnly } : { key, act: actAndRead },
    },
    options.port ?? 0,
  );
  return { ...server, ...(readOnly ? { readOnly } : { key }) };
}
