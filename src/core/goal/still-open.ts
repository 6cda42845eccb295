import { blockingGates, openGates } from '../gate/blocking.ts';
import { awaitedHandover } from '../landing/standing.ts';
import type { GoalState } from '../model.ts';
import { pullWaitsFor } from '../pull/standing.ts';
import { openRequests } from '../steering/requests.ts';
import { listed, quotedIds } from '../text.ts';

/** What keeps the final audit from starting, in words. */
export function stillOpen(g: GoalState): string[] {
  const some = (what: string, ids: string[]) =>
    ids.length ? [`${what} ${what === 'PR' ? listed(ids) : quotedIds(ids)}`] : [];
  return [
    ...some('Todo', [...g.todos.keys()]),
    ...some(
      'request',
      openRequests(g).map(({ id }) => id),
    ),
    ...some('the revert of', g.progress.reverting ?? []),
    ...some(
      'Gate',
      [...new Set([...openGates(g), ...blockingGates(g).ofGoal()])].map(({ id }) => id),
    ),
    ...(awaitedHandover(g) ? [`the merge of ${g.goal.into}`] : []),
    ...some(
      'PR',
      [...g.pulls.values()].flatMap((pull) => (pullWaitsFor(g, pull) ? `#${pull.id}` : [])),
    ),
  ];
}
