/** The roles in which a runner starts an agent. */

import type { Todo, Turn } from '../model.ts';
import { isLastFailureStuck } from '../turn/outcome.ts';

export const ROLES = ['plan', 'work', 'escalate', 'review', 'audit'] as const;

export type Role = (typeof ROLES)[number];

export const FAILED_TURNS_BEFORE_ESCALATING = 2;

/** A person is asked once two agents in a row are stuck, so the second must be the stronger one. */
const needsEscalating = (todo: Todo) =>
  (todo.strikes ?? 0) >= FAILED_TURNS_BEFORE_ESCALATING || isLastFailureStuck(todo);

/** A review is part of a Todo's turn, and so is never the role of one. */
export function roleOfTurn({ kind }: Turn, todo: Todo | undefined): Role {
  if (todo) return needsEscalating(todo) ? 'escalate' : 'work';
  return kind === 'audit' ? 'audit' : 'plan';
}
