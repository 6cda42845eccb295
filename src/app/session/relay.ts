/**
 * Under a runner, an agent may have no credentials, no network and a read-only .git. So the command line and the MCP
 * server send its calls to the supervisor, which makes them for it.
 */

import { LoopxError, refused } from '../../core/errors.ts';
import { isAlive } from '../../system/lock.ts';
import { isWithin } from '../../system/paths.ts';
import type { Session } from './session.ts';

/** The variables that name the supervisor's mailbox, and the work tree for which it answers. */
export const RELAY_FOLDER = 'LOOPX_RELAY';
export const RELAY_WORK_TREE = 'LOOPX_WORK_TREE';

export interface RelayedCall {
  via: 'command' | 'tool';
  /** The words of the command, or the name of the tool. */
  name: string;
  input: Record<string, unknown>;
  cwd: string;
  /** The Goal that the caller has named. */
  goal_id?: string;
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

/** In `.loopx/local/`, while a runner holds the turn of an agent that lives in a chat and so has no variables of ours. */
export const RELAY_FILE = 'relay.json';

export interface ChatRelay {
  goal: string;
  agent: string;
  folder: string;
  pid: number;
}

/** The calls by which an agent starts or ends its turn, as commands and as tools. Under a runner, that does both. */
export const STARTS_TURN = ['turn start', 'turn_start'];
export const ENDS_TURN = ['turn finish', 'turn_finish', 'todo done', 'goal close', 'close'];

/** The mailbox for such a call by an agent in a chat. Its other calls need no runner. */
export function chatRelayFolder(session: Session, name: string): string | undefined {
  const relay = [...STARTS_TURN, ...ENDS_TURN].includes(name) && session.local.read<ChatRelay>(RELAY_FILE);
  if (!relay || !isAlive(relay.pid)) return undefined;
  const { kind, id } = session.context().actor;
  const isOfGoal = (session.identity.goalId ?? relay.goal) === relay.goal;
  return kind === 'agent' && id === relay.agent && isOfGoal ? relay.folder : undefined;
}

export async function relayCall(folder: string, call: RelayedCall): Promise<{ result: object } | { text: string }> {
  const reply = await (await import('../../system/mailbox.ts')).sendRequest<RelayReply>(folder, call);
  if (!reply) throw refused('no_open_turn', 'The turn that this command belongs to has ended. Stop now.', 'exit');
  if ('error' in reply) throw new LoopxError(reply.error.code, reply.error.message, reply.error);
  return reply;
}
