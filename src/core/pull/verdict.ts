import type { Verdict } from '../draft.ts';
import type { GoalState, Pull } from '../model.ts';

/** CI passed on the commit that counts now. */
export const isGreen = (pull: Pull) =>
  pull.ci?.status === 'passed' && [pull.head, pull.merge_commit].includes(pull.ci.commit);

export function openedVerdict(g: GoalState, branch: string): Verdict {
  const isOpened = (pull: Pull) => pull.branch === branch && (pull.state === 'open' || pull.state === 'merged');
  return [...g.pulls.values()].some(isOpened) ? 'met' : 'pending';
}

/**
 * The stored record can show only that a PR has merged, or was green when it did. An open PR may have had a push since
 * it was read, so its green CI counts only in the write that reads it.
 */
export function mergeVerdict(g: GoalState, number: string, { mustBeGreen }: { mustBeGreen: boolean }): Verdict {
  const pull = g.pulls.get(number);
  if (pull?.state === 'closed') return 'impossible';
  return pull?.state === 'merged' && (!mustBeGreen || isGreen(pull)) ? 'met' : 'pending';
}
