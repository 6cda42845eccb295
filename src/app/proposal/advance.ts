import { EXIT, LoopxError } from '../../core/errors.ts';
import { notInitialized } from '../../store/authority.ts';
import type { Attempt } from '../../store/store.ts';
import type { Operation } from '../../store/transition.ts';
import type { Session } from '../session/session.ts';

/** Moves the state branch for a write that builds its own commit: a merge, or a revert. */
export function advanceState<T>({ store }: Session, op: Operation, attempt: (head: string) => Promise<Attempt<T>>) {
  return store
    .advance<T>((head) => (head ? attempt(head) : Promise.reject(notInitialized(store.authority.remote))))
    .catch((error: unknown) => {
      if (!(error instanceof LoopxError) || error.exit !== EXIT.unknown) throw error;
      const message = `${error.message} Run the same command again: it takes effect once.`;
      throw new LoopxError(error.code, message, { exit: error.exit, facts: { op_id: op.opId } });
    });
}
