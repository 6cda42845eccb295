import type { Session } from '../session/session.ts';
import { currentTurn } from '../turn/start.ts';

/** What Claude Code and Codex give a hook on standard input. */
export interface HookEvent {
  session_id?: string;
  hook_event_name?: string;
  source?: string;
}

/**
 * The packet of the thread's open turn. Claude Code's `/clear` ends one session and starts another, with a hook for
 * each, and the new session goes on as the same thread.
 */
export async function packetForHook(session: Session, { hook_event_name, source }: HookEvent) {
  if (hook_event_name === 'SessionEnd') return void session.identity.offerThread();
  if (source === 'clear') session.identity.takeOfferedThread();
  return (await currentTurn(session.with({}))).packet;
}
