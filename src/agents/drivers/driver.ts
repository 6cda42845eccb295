import type { TurnRequest } from '../turn/types.ts';

/** `signal` also aborts when the turn's time is up. */
export type DriverTurn = TurnRequest & { signal: AbortSignal };

/** What a host says about the end of a turn. `runAgentTurn` makes a result of it, as it does of a program's output. */
export interface DriverEnding {
  ok: boolean;
  /** What was done, or else the host's words for the failure. */
  summary?: string;
  /** The model's last message in a person's chat. It is only searched for a usage limit. */
  lastMessage?: string;
  /** The host marked the failure as a usage limit, whatever its words. */
  isLimit?: boolean;
  /** The person interrupted. */
  stop?: boolean;
}

/** Carries one turn's prompt to a host and waits for the model to stop. */
export type Driver = (turn: DriverTurn) => Promise<DriverEnding>;

export interface DrivenAgent {
  driver: Driver;
  /** It lives in a chat, and so works in the user's own tree whatever folder a turn names. */
  livesInChat?: boolean;
  /** The host verifies the work itself, and no word of its model outranks that. */
  verifies?: boolean;
}

/** What a host's driver is made from. */
export interface DriverContext {
  /** The host's own id for the chat in which the agent joined. */
  threadId?: string;
  /** Small records that stay on this machine. */
  local: { read<T>(name: string): T | undefined; write(name: string, value: object): void };
}
