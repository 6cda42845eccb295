import type { Draft } from '../draft.ts';
import type { Todo } from '../model.ts';
import { after, durationMs, reached } from '../time.ts';

export const DEFAULT_LEASE = '45m';

export const liveClaim = (todo: Todo, now: string) =>
  todo.claim && !reached(todo.claim.expires_at, now) ? todo.claim : undefined;

export const leaseEnd = (tx: Draft, lease = DEFAULT_LEASE) => after(tx.now, durationMs(lease));
