import * as monitors from '../../core/condition/monitor.ts';
import { pollsOf } from '../../core/condition/polls.ts';
import type { Draft } from '../../core/draft.ts';
import { requireUnclosed } from '../../core/goal/select.ts';
import type { GoalState, Monitor } from '../../core/model.ts';
import { waitsOf } from '../../core/wait/waits.ts';
import { deliver } from '../notice/notify.ts';
import type { Session } from '../session/session.ts';
import { poll } from './poll.ts';

const listing = (tx: Draft, g: GoalState) => ({
  goal_id: g.goal.id,
  monitors: monitors.listedMonitors(g, tx.now).sort((a, b) => a.since.localeCompare(b.since)),
});

export const addMonitor = (session: Session, input: { condition: string; id?: string; every?: string }) =>
  session.change(
    'monitor add',
    input,
    (tx, g) => ({ monitor: monitors.addMonitor(tx, g, input).id }),
    (_, g, { monitor }) => ({ monitor: g.monitors.get(monitor) as Monitor }),
  );

export const removeMonitor = (session: Session, input: { id: string }) =>
  session.change('monitor remove', input, (tx, g) => ({ removed: monitors.removeMonitor(tx, g, input.id).id }));

export const listMonitors = (session: Session) => session.read((tx) => listing(tx, session.goal(tx)));

/** Asks about every outside wait of the Goal once, and sends what the notifiers owe. It suits a cron job. */
export async function pollMonitors(session: Session) {
  const { hostsCode: onForge } = await session.forge();
  const { keys } = await session.read((tx) => {
    const g = session.goal(tx);
    requireUnclosed(g);
    return { keys: pollsOf(tx, g, { onForge }).map(({ key }) => key) };
  });
  const polled = await poll(session, keys);
  const warnings = [...(polled.warnings ?? []), ...(await deliver(session))];
  const after = (tx: Draft, g = session.goal(tx)) => ({
    revision: tx.revision as string,
    ...listing(tx, g),
    waiting_on: waitsOf(tx, g).slice(0, 50),
  });
  return { ok: true as const, ...polled, ...(await session.peek(after)), warnings };
}
