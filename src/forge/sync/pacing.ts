/** When a runner makes a sync of its own. While agents work the state changes all the time, so most chances are let pass. */

import type { Session } from '../../app/session/session.ts';
import type { Draft } from '../../core/draft.ts';
import { forgePost } from '../../core/forge.ts';
import { lastChange } from '../../core/goal/last-change.ts';
import { readyToLand } from '../../core/landing/standing.ts';
import type { GoalState } from '../../core/model.ts';
import { isWatched } from '../../core/pull/link.ts';
import { msBetween } from '../../core/time.ts';
import { openTurn } from '../../core/turn/open.ts';
import { type Notice, noticesOf } from '../../core/wait/notices.ts';
import { hasWork } from '../../core/wait/work.ts';
import { isTalk } from '../comments/grammar.ts';
import { postersOf } from '../comments/markers.ts';
import { Threads } from '../comments/threads.ts';
import type { Adapter } from '../port/adapter.ts';

const MINUTE_MS = 60_000;
const LONGEST_PAUSE_MS = 15 * MINUTE_MS;
const BETWEEN_TURNS_MS = 5000;

const isBusy = (g: GoalState, now: string) =>
  [...g.agents.values()].some((agent) => openTurn(agent, now)) ||
  readyToLand(g, now).length > 0 ||
  (msBetween(lastChange(g) ?? now, now) < BETWEEN_TURNS_MS && hasWork(g, now));

const isUntried = ({ delivery }: Notice) => !delivery.error && !forgePost(delivery);

/**
 * How long after one sync the next is due. Each pull request costs a sync several requests. Where a workflow reads
 * them at every event, a runner's sync only stands in for a workflow that fails, so each adds a minute.
 */
export function pauseBetweenSyncs({ state, now }: Draft, { hasWorkflow }: { hasWorkflow: boolean }): number {
  const goals = [...state.goals.values()].filter(({ goal }) => goal.status === 'active');
  if (!goals.some((g) => isBusy(g, now)) || goals.some((g) => noticesOf(g, now).some(isUntried))) return 0;
  const pulls = goals.flatMap((g) => [...g.pulls.values()].filter((pull) => isWatched(g, pull, now)));
  return hasWorkflow ? Math.min((1 + pulls.length) * MINUTE_MS, LONGEST_PAUSE_MS) : MINUTE_MS;
}

/** It takes one request. */
async function hasUnansweredCommand(adapter: Adapter, posters: string[] | undefined): Promise<boolean> {
  const latest = await (await adapter.code()).latestComments();
  return new Threads(adapter.name, postersOf(posters)).unanswered(latest).some(({ commands }) => !isTalk(commands));
}

/** When a runner in this process last began a sync, and last read the comments, by the folder of its clone. */
const lastLooks = new Map<string, { sync: number; comments: number }>();

/** Whether to sync now. During a longer pause, a person's command still waits no more than a minute. */
export async function takeChanceToSync(session: Session, adapter: Adapter): Promise<boolean> {
  const now = Date.now();
  const last = lastLooks.get(session.repo.commonDir) ?? { sync: now - MINUTE_MS, comments: now - MINUTE_MS };
  lastLooks.set(session.repo.commonDir, last);
  const { pause, posters } = await session.peek((tx) => {
    const settings = tx.state.settings[adapter.name];
    const hasWorkflow = !!(settings && adapter.workflows);
    return { pause: pauseBetweenSyncs(tx, { hasWorkflow }), posters: settings?.posters };
  });
  const isPauseOver = now - last.sync >= pause;
  if (!isPauseOver && now - last.comments < MINUTE_MS) return false;
  last.comments = now;
  if (!isPauseOver && !(await hasUnansweredCommand(adapter, posters))) return false;
  last.sync = now;
  return true;
}
