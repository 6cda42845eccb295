import type { Session } from '../app/session/session.ts';
import { EXIT, LoopxError } from '../core/errors.ts';
import { overview } from '../reports/overview.ts';
import { boardPage } from './page.ts';
import { serve } from './server.ts';

/** How long one reading of the state serves. A remote is spared more than a local branch. */
const FRESH_MS = { local: 1000, remote: 5000 };

export async function snapshotPage(session: Session) {
  const state = await overview(session);
  return { revision: state.revision, warnings: state.warnings, page: boardPage(state) };
}

/** Serves the live board. While the remote cannot be reached it shows what was last fetched, and says so. */
export async function serveBoard(session: Session, port = 0) {
  const render = async () => {
    const state = await overview(session).catch((error: unknown) =>
      error instanceof LoopxError && error.exit === EXIT.unreachable
        ? overview(session.with({ offline: true }))
        : Promise.reject(error),
    );
    return boardPage(state, { live: true });
  };
  // A missing state branch or a wrong Goal is better told on the terminal than in the browser.
  await render();
  return serve(render, port, session.store.authority.remote ? FRESH_MS.remote : FRESH_MS.local);
}
