import { channelsOf } from '../../app/notice/channels.ts';
import type { Session } from '../../app/session/session.ts';
import { oneLine } from '../../core/text.ts';
import type { Notice } from '../../core/wait/notices.ts';
import { noticesOf, owed, postOn, recordDelivery } from '../../core/wait/notices.ts';

const CHANNEL = 'desktop';

type ShowNotification = (title: string, text: string) => Promise<boolean>;

/** The channels, less a forge where it is set up and the remote is somewhere else. */
export async function usableChannels(session: Session): Promise<string[]> {
  const { hostsCode } = await session.forge();
  return hostsCode ? session.peek((tx) => channelsOf(session, tx)) : channelsOf(session);
}

/** Shows what waits for a person as a desktop notification, where the Goal has no other channel. */
export async function notifyOnDesktop(session: Session, show: ShowNotification) {
  if ((await usableChannels(session)).length) return;
  const { id, due } = await session.peek((tx) => {
    const g = session.goal(tx);
    const isDue = ({ kind, delivery }: Notice) =>
      kind !== 'runner' && !delivery.error && owed(delivery, CHANNEL, tx.now);
    return { id: g.goal.id, due: noticesOf(g, tx.now).filter(isDue) };
  });
  for (const { key, who, text, delivery } of due) {
    const wasShown = await show(`loopx: ${id} waits for ${who}`, oneLine(text, 300));
    const earlier = postOn(delivery, CHANNEL);
    await session.change('notify', { key }, (tx, g) => {
      const post = earlier
        ? { at: earlier.at, reminders: (earlier.reminders ?? 0) + 1, reminded_at: tx.now }
        : { at: tx.now };
      return (
        recordDelivery(tx, g, key, CHANNEL, wasShown ? { post } : { error: 'it could not be shown', lost: true }) ?? {}
      );
    });
  }
}
