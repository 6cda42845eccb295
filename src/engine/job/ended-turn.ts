import type { LoopxError } from '../../core/errors.ts';
import type { Failure } from '../../core/todo/done.ts';
import type { TurnEnd } from '../../core/turn/finish.ts';

/** What the rule that ends a turn gives. */
export interface EndOfTurn extends Pick<TurnEnd, 'outcome' | 'spent' | 'failure' | 'usage' | 'todo'> {
  /** An audit has passed, and this is what the Goal still waits for. */
  awaited?: Failure;
}

/** A turn whose end has been written. */
export interface EndedTurn extends Omit<EndOfTurn, 'todo'> {
  op_id?: string;
  /** Set when the machine, the agent's program or git is at fault, and not the work. */
  fault?: Failure;
  /** What failed the turn, with its log and next commands. */
  error?: LoopxError;
  /** A person has interrupted the agent in its chat. */
  stoppedByPerson: boolean;
}
