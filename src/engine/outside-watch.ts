import { poll } from '../app/condition/poll.ts';
import type { Owed } from '../app/notice/notify.ts';
import { owedNotices, sendAll } from '../app/notice/notify.ts';
import type { Session } from '../app/session/session.ts';
import { FORGE_POLL, pollsOf } from '../core/condition/polls.ts';
import { lastChange } from '../core/goal/last-change.ts';
import type { Pace } from './pace.ts';
import { Schedule } from './schedule.ts';

const ISSUES_PAUSE_MS = 60_000;

/** One Goal to attend to. */
export interface Watched {
  id: string;
  session: Session;
  /** A session in a work tree, for Conditions that run a check. Unless set, `session` is one. */
  inWorkTree?(): Promise<Session>;
}

export interface WatchSettings {
  now(): number;
  notice(...texts: string[]): void;
  /** Shortens the first pause between two askings. */
  firstPauseMs?: number;
  /** Waits before a reminder is sent, so that several runners of one Goal send it once. */
  beforeSending?(session: Session): Promise<void>;
}

/** Asks the outside world about what Goals wait for, and tells people. It runs no model, and writes only what changed. */
export class OutsideWatch {
  private readonly schedule: Schedule;

  constructor(private readonly settings: WatchSettings) {
    this.schedule = new Schedule(() => settings.now());
  }

  /** When something is next due. */
  get next(): number {
    return this.schedule.next;
  }

  /** With `all`, a session of a run that takes every Goal, it also looks for issues that should become Goals. */
  async attend(goals: Watched[], all?: Session) {
    this.schedule.begin();
    let hasSynced = false;
    for (const goal of goals) {
      const due = await this.duePolls(goal);
      if (!due) continue;
      // One sync serves every Goal.
      const keys: string[] = due.keys.filter((key) => !(hasSynced && key === FORGE_POLL));
      hasSynced ||= keys.includes(FORGE_POLL);
      const runsCheck = keys.some((key) => key.startsWith('check:'));
      const session = runsCheck && goal.inWorkTree ? await goal.inWorkTree() : goal.session;
      if (keys.length || due.isUnsettled)
        this.settings.notice(...((await poll(session, keys, { sync: true })).warnings ?? []));
      if (goal.session.config.notify) await this.sendOwed(goal);
    }
    const forge = await all?.forge();
    if (!forge || !(await forge.leavesIssuesToRunners())) return;
    const pause = Math.min(ISSUES_PAUSE_MS, this.settings.firstPauseMs ?? ISSUES_PAUSE_MS);
    if (this.schedule.due('issues', pause, ISSUES_PAUSE_MS) && !hasSynced)
      this.settings.notice(...(await forge.sync()));
  }

  private async duePolls({ id, session }: Watched) {
    const { firstPauseMs = Number.POSITIVE_INFINITY } = this.settings;
    const { hostsCode: onForge } = await session.forge();
    const seen = await session.peek((tx) => {
      const g = tx.state.goals.get(id);
      if (!g || g.goal.status === 'closed') return undefined;
      return {
        polls: pollsOf(tx, g, { onForge }),
        changed: lastChange(g),
        isUnsettled: tx.events.some(({ goal }) => goal === id),
      };
    });
    const keys = seen?.polls.flatMap(({ key, firstMs, mostMs }) => {
      // A forge has news soon after the Goal has moved, so its backoff starts again then.
      const name = `${id} ${key} ${key === FORGE_POLL ? seen.changed : ''}`;
      return this.schedule.due(name, firstMs === mostMs ? firstMs : Math.min(firstMs, firstPauseMs), mostMs) ? key : [];
    });
    return seen && keys && { keys, isUnsettled: seen.isUnsettled };
  }

  private async sendOwed({ id, session }: Watched) {
    const { firstPauseMs = Number.POSITIVE_INFINITY, beforeSending, notice } = this.settings;
    // The notice that no runner is left is not sent from here, since this is a runner.
    const owed = () =>
      session.peek((tx) =>
        owedNotices(session, tx, session.goal(tx, id)).filter((each) => each.notice.kind !== 'runner'),
      );
    const isDue = ({ channel, notice: { key } }: Owed) =>
      this.schedule.due(`${id} ${channel} ${key}`, Math.min(30_000, firstPauseMs), 3_600_000);
    if ((await owed()).filter(isDue).length === 0) return;
    await beforeSending?.(session);
    await session.store.head();
    notice(...(await sendAll(session, await owed())));
  }
}

/** All waiting runners of a Goal wake for the same reminder. They take turns, so that the person gets it once. */
export async function letOthersGoFirst(session: Session, agentId: string, pace: Pace) {
  const agents = await session.peek((tx) => [...session.goal(tx).agents.keys()].sort());
  if (agents.length > 1) await pace.sleep((agents.indexOf(agentId) + 1) * 2000);
}

/** The pause between two looks at a remote, so that looking takes at most a two-hundredth of the time. */
export const lookingPause = (costMs: number) =>
  Number.isFinite(costMs) ? Math.min(Math.max(costMs * 200, 1000), 20_000) : 1000;
