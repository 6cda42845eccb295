/** What a waiting runner must ask the outside world, and how often. */

import type { Draft } from '../draft.ts';
import { forgeOf } from '../forge.ts';
import type { GoalState } from '../model.ts';
import { followsPulls } from '../pull/link.ts';
import { durationMs } from '../time.ts';
import { awaitsMerge, landedKey } from '../todo/done.ts';
import { noticesOf } from '../wait/notices.ts';
import { behindMonitor, rulesOf, watchedConditions } from './condition.ts';
import { isOwnEffect } from './effects.ts';

/** The key of the one poll that covers everything that a sync reads. */
export const FORGE_POLL = 'forge';

/** One thing to ask, with the shortest and the longest pause between two askings. */
export interface Poll {
  /** A Condition, the `landedKey` of a commit that should reach the default branch, or `FORGE_POLL`. */
  key: string;
  firstMs: number;
  mostMs: number;
}

const USUAL_PACE = { firstMs: 10_000, mostMs: 900_000 };
const FORGE_PACE = { firstMs: 20_000, mostMs: 300_000 };

/** What to ask for a Condition. Nothing, where the state or the clock settles it. */
export function pollKey(g: GoalState, condition: string): string | undefined {
  const watched = behindMonitor(g, condition);
  const { source } = rulesOf(watched);
  return source === 'forge' ? FORGE_POLL : source === 'remote' || source === 'check' ? watched : undefined;
}

/** The `landedKey` of each commit that waits to be merged into the default branch. */
export const awaitedMerges = (g: GoalState) =>
  [...g.todos.values()].flatMap((todo) =>
    todo.status === 'in_review' && todo.code?.commit && awaitsMerge(g, todo) ? landedKey(todo.code.commit) : [],
  );

/** Everything outside that the Goal waits for. An effect that is the agent's own is read back when its turn ends. */
export function pollsOf(tx: Draft, g: GoalState, { onForge }: { onForge: boolean }): Poll[] {
  const polls = new Map<string, Poll>();
  const add = (key: string | undefined, pace = key === FORGE_POLL ? FORGE_PACE : USUAL_PACE) => {
    if (key && pace.mostMs < (polls.get(key)?.mostMs ?? Number.POSITIVE_INFINITY)) polls.set(key, { key, ...pace });
  };
  for (const { status, condition, every } of g.monitors.values())
    if (status === 'watching') add(pollKey(g, condition), { firstMs: durationMs(every), mostMs: durationMs(every) });
  // Monitors have set their own pace above.
  const others = watchedConditions({ ...g, monitors: new Map() }, { effects: (effect) => !isOwnEffect(effect) });
  for (const condition of others) if (!condition.startsWith('monitor:')) add(pollKey(g, condition));
  for (const key of awaitedMerges(g)) add(key);
  const awaitsAnswer = forgeOf(tx.state.settings) && noticesOf(g, tx.now).length > 0;
  const followsIssue = g.goal.issue && g.goal.status === 'active';
  if (onForge && (awaitsAnswer || followsIssue || followsPulls(tx, g))) add(FORGE_POLL);
  return [...polls.values()];
}
