import type { Session } from '../app/session/session.ts';
import { type BoardOptions, serveBoard } from '../board/board.ts';
import { messageOf } from '../core/errors.ts';
import type { RunControl, SupervisorEvent } from '../engine/supervisor/options.ts';
import type { Io } from './command.ts';

/**
 * Serves the board for the person at this terminal. `keyLine` tells them how to act on it, or why nobody can, and must
 * go to standard error alone. An agent can read a pipe, a log file and any process's arguments, so there is a key
 * only where standard error is a terminal.
 */
export async function startBoard(session: Session, io: Io, options: Pick<BoardOptions, 'port' | 'run'>) {
  const board = await serveBoard(session, { ...options, canShowKey: !!io.confirm });
  return { ...board, keyLine: board.readOnly ?? `To act on the board, enter this key when it asks: ${board.key}` };
}

/** By the morning the key has scrolled away, so it is shown again with each event that calls for a person. */
export function keyReminder({ url, key }: { url: string; key?: string }, event: SupervisorEvent) {
  const callsPerson =
    (event.kind === 'waiting' && event.wait.kind === 'gate') ||
    (event.kind === 'hand_over' && event.hand_over.next?.merges);
  return key && callsPerson ? `The board is at ${url} and its key is ${key}` : undefined;
}

/** The board of `loopx run --board`. The run goes on without one that cannot be served. */
export async function startRunBoard(session: Session, io: Io, run: RunControl, showNotice: (text: string) => void) {
  try {
    // The run may just have created the state.
    const board = await startBoard(await session.reopen(), io, { run });
    if (board.warning) showNotice(board.warning);
    showNotice(`The board is at ${board.url}`);
    showNotice(board.keyLine);
    const remind = (event: SupervisorEvent) => {
      const reminder = keyReminder(board, event);
      if (reminder) showNotice(reminder);
    };
    return { ...board, remind };
  } catch (error) {
    showNotice(`The board cannot be served: ${messageOf(error)}`);
    return undefined;
  }
}
