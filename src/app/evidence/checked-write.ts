import type { Draft } from '../../core/draft.ts';
import { EXIT, LoopxError } from '../../core/errors.ts';
import type { GoalState } from '../../core/model.ts';
import type { Failure } from '../../core/todo/done.ts';
import type { LocalRun } from '../../proof/checks.ts';
import { firstFailure, shownOutput } from '../../proof/checks.ts';
import type { Session, Written } from '../session/session.ts';

/** A write that rests on what checks and git found beforehand. */
interface CheckedWrite<Facts, Result, Answer> {
  command: string;
  input: unknown;
  /** Gathers the facts. A repeat of the operation gathers nothing, and gets the first result. */
  facts(): Promise<Facts>;
  /** The rule. It is pure, and runs again after a lost race. */
  decide(tx: Draft, g: GoalState, facts: Facts): Result;
  /** The answer. With a `failure`, the write stands and the caller gets an error. */
  present(tx: Draft, g: GoalState, result: Result): Answer & { failure?: Failure };
  /** Called once the write stands, failure or not. */
  onWritten?(written: NoInfer<Answer> & Written & { goal_id: string; failure?: Failure }, facts?: NoInfer<Facts>): void;
  /** The commands to suggest after a failure. */
  next(written: NoInfer<Answer> & { goal_id: string }): string[];
}

/** Gathers, writes, and throws a failure after it has been recorded. That error carries the answer as `recorded`. */
export async function checkedWrite<Facts extends { runs: LocalRun[] }, Result extends object, Answer extends object>(
  session: Session,
  write: CheckedWrite<Facts, Result, Answer>,
) {
  const { command, input, decide, present } = write;
  const facts = (await session.isRepeat()) ? undefined : await write.facts();
  const answer = await session.change(command, input, (tx, g) => decide(tx, g, facts as Facts), present);
  const { failure, ...written } = answer;
  write.onWritten?.(answer, facts);
  if (!failure) return written;
  const failed = firstFailure(facts?.runs ?? []);
  throw new LoopxError(failure.code, failure.message.charAt(0).toUpperCase() + failure.message.slice(1), {
    exit: EXIT.refused,
    next: write.next(answer),
    facts: { log: failed?.log, output: failed && shownOutput(failed), recorded: written },
  });
}
