/**
 * Under `loopx run`, an agent may have no credentials, no network and a read-only .git. So the command line and the MCP
 * server send its calls to the supervisor, which makes them for it.
 */

import { LoopxError, refused } from '../../core/errors.ts';
import { isWithin } from '../../system/paths.ts';

/** The variables that name the supervisor's mailbox, and the work tree for which it answers. */
export const RELAY_FOLDER = 'LOOPX_RELAY';
export const RELAY_WORK_TREE = 'LOOPX_WORK_TREE';

export interface RelayedCall {
  via: 'command' | 'tool';
  /** The words of the command, or the name of the tool. */
  name: string;
  input: Record<string, unknown>;
  cwd: string;
}

/** The result of the call, or text to show in its place, or its error. */
export type RelayReply =
  | { result: object }
  | { text: string }
  | { error: Pick<LoopxError, 'code' | 'message' | 'exit' | 'next' | 'action' | 'facts'> };

/** The mailbox for a call from this folder. A call about any other repository, such as from a test, has none. */
export function relayFolder({
  env,
  cwd,
}: {
  env: Record<string, string | undefined>;
  cwd: string;
}): string | undefined {
  const top = env[RELAY_WORK_TREE];
  return top && isWithin(top, cwd) ? env[RELAY_FOLDER] : undefined;
}

export async function relayCall(folder: string, call: RelayedCall): Promise<{ result: object } | { text: string }> {
  const reply = await (await import('../../system/mailbox.ts')).sendRequest<RelayReply>(folder, call);
  if (!reply) throw refused('no_open_turn', 'The turn that this command belongs to has ended. Stop now.', 'exit');
  if ('error' in reply) throw new LoopxError(reply.error.code, reply.error.message, reply.error);
  return reply;
}
