import type { Draft } from '../../core/draft.ts';
import { messageOf } from '../../core/errors.ts';
import type { EventKind, StateEvent } from '../../core/events/events.ts';
import { eventsOfKind } from '../../core/events/events.ts';
import { type ForgeName, forgeOf } from '../../core/forge.ts';
import { unique } from '../../core/model.ts';
import type { Session } from '../session/session.ts';
import { channelWarning } from './channels.ts';

const DELIVERY_EVENTS: EventKind[] = ['notice_delivered', 'notice_reminded', 'notice_undelivered'];

const WHO_POSTS: Record<ForgeName, string> = {
  github: 'The workflow has been asked to post it.',
  gitea: 'A runner posts it, or the next "loopx gitea sync".',
};

/** The Goals that some of these events happened in. */
const goalsOf = (tx: Draft, events: StateEvent[]) =>
  unique(events.map(({ goal }) => goal)).flatMap((id) => tx.state.goals.get(id ?? '') ?? []);

/** Sends the questions that no notifier has tried yet. Retries and reminders are left to a runner. */
async function sendNewNotices(session: Session, tx: Draft): Promise<string[]> {
  const { owedNotices, sendAll } = await import('./notify.ts');
  const untried = goalsOf(
    tx,
    tx.events.filter(({ kind }) => !DELIVERY_EVENTS.includes(kind)),
  )
    .flatMap((g) => owedNotices(session, tx, g))
    .filter(({ notice: { delivery } }) => delivery.status === 'undelivered' && !delivery.error);
  return sendAll(session, untried, tx);
}

/** The Gates that this write opened and that have reached nobody. */
const unheardGates = (tx: Draft) =>
  eventsOfKind(tx.events, 'gate_opened')
    .flatMap(({ goal = '', gate }) => tx.state.goals.get(goal)?.gates.get(gate) ?? [])
    .filter(({ status, delivery }) => status === 'open' && delivery.status === 'undelivered');

/** Does what the events of a write call for. The write stands already, so a failure here is only a warning. */
export async function followUp(session: Session, tx: Draft): Promise<string[]> {
  const sent = session.config.notify ? await sendNewNotices(session, tx).catch((error) => [messageOf(error)]) : [];
  if (session.options.postsToForge) return sent;
  const forge = forgeOf(tx.state.settings);
  const unannounced = forge ? await (await session.forge()).announce(tx) : [];
  const posting = forge && unannounced.length === 0 ? ` ${WHO_POSTS[forge]}` : '';
  // `loopx run`, which pins its config, shows every question itself.
  const unheard = (session.hasPinnedConfig ? [] : unheardGates(tx))
    .slice(0, 3)
    .map(({ id, authority }) => `Gate "${id}" has reached nobody yet. It waits for ${authority.join(', ')}.${posting}`);
  // `loopx run` says for itself how a question will reach the user.
  const started = goalsOf(tx, eventsOfKind(tx.events, 'goal_created', 'agent_registered', 'agent_continued')).filter(
    ({ goal }) => !goal.config,
  );
  return [...sent, ...unheard, ...unannounced, ...started.flatMap((g) => channelWarning(session, tx, g))];
}
