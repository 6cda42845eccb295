import type { TurnAgent } from '../../agents/turn/run.ts';
import type { Session } from '../../app/session/session.ts';
import type { Actor } from '../../core/draft.ts';
import type { Turn } from '../../core/model.ts';
import type { AgentOutcome } from '../agent/run-agent.ts';
import type { EndedTurn } from '../job/ended-turn.ts';

/** What lasts from one run of a named agent to the next, since cron may start one for each turn. */
export interface AgentMemory {
  /** Failures in a row of the agent's program or of this machine. */
  faults: number;
  /** The last turn that began here. */
  turn?: string;
  /** A turn whose end could not be written, and what its agent did. The next turn on that work needs no agent. */
  unwritten?: Pick<Turn, 'kind' | 'todo'> & { outcome: Omit<AgentOutcome, 'resultError'> };
}

/**
 * The agent of `turn loop`, `turn run-once` or a chat. A run that has one takes all its turns as that agent, on one
 * job, where `loopx run` takes them as job-1, job-2 and so on.
 */
export interface NamedAgent {
  actor: Actor;
  goalId: string;
  /** The session in the user's own work tree. */
  user: Session;
  /** What takes its turns, and what stands in for that at a usage limit. */
  agents: TurnAgent[];
  /** It takes one turn, as when cron starts it. */
  readonly isOnce: boolean;
  /** Completes no Todo that has no check. */
  strict?: boolean;
  /** The time after which an outage is no longer waited out, and the supervisor looks whether to end. */
  endsAt: number;
  /** The operation id for the end of the next turn, if the caller gave one. */
  opId?: string;
  readonly memory: AgentMemory;
  remember(change: Partial<AgentMemory>): void;
  /** Which open turn the next start may take up. */
  openTurns(): { known: string[]; resume?: boolean };
  mayStart(): boolean;
  turnEnded(taken: { session: Session; turn: Turn; log: string }, ended: EndedTurn): Promise<void>;
  /** Called whenever nothing is under way. Returns whether the run is over. */
  isOver(session: Session): Promise<boolean>;
}
