import type { Goal } from './model.ts';

/**
 * Where a Goal's finished work goes:
 * - `landing`: onto the branch `into`, one checked commit for each Todo.
 * - `push`: to a branch of the remote, from which other clones go on.
 * - `pull_request`: to a branch of the Todo's own, which a person merges.
 * - `work_tree`: into the user's work tree, uncommitted.
 */
export type Delivery = 'landing' | 'push' | 'pull_request' | 'work_tree';

const BY_DONE_WHEN = { validated: 'work_tree', pushed: 'push', merged: 'pull_request' } as const;

export const deliveryOf = ({ into, done_when }: Pick<Goal, 'into' | 'done_when'>): Delivery =>
  into ? 'landing' : BY_DONE_WHEN[done_when];
