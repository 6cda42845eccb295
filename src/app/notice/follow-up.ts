import type { Draft } from '../../core/draft.ts';
import { messageOf } from '../../core/errors.ts';
import { openGates } from '../../core/gate/blocking.ts';
import type { Session } from '../session/session.ts';
import { channelWarning } from './channels.ts';

/** Sends the questions that no channel has tried yet. Retries and reminders are the runner's. */
async function notify(session: Session, tx: Draft): Promise<string[]> {
  const { owedNotices, sendAll } = await import('./notify.ts');
  const untried = [...tx.state.goals.values()]
    .flatMap((g) => (tx.events.some(({ goal }) => goal === g.goal.id) ? owedNotices(session, tx, g) : []))
    .filter(({ notice: { delivery } }) => delivery.status === 'undelivered' && !delivery.error);
  return sendAll(session, untried, tx);
}

/** What comes after a write that stands. It never fails the write; it returns warnings. */
export async function followUp(session: Session, tx: Draft, command: string): Promise<string[]> {
  if (command === 'notify') return [];
  const goals = [...tx.state.goals.values()];
  const sent = session.config.notify ? await notify(session, tx).catch((error) => [messageOf(error)]) : [];
  const onGitHub = !!tx.state.settings.github;
  const undispatched = onGitHub ? await (await import('../../github/forge.ts')).afterWrite(session, tx, command) : [];
  const hope = onGitHub && undispatched.length === 0 ? ' The workflow has been asked to post it.' : '';
  // A sync reports on its own deliveries.
  const unheard = (command.startsWith('github ') ? [] : goals.flatMap(openGates))
    .filter(({ opened_at, delivery }) => opened_at === tx.now && delivery.status === 'undelivered')
    .slice(0, 3)
    .map(({ id, authority }) => `Gate ${id} has reached nobody yet. It waits for ${authority.join(', ')}.${hope}`);
  const started = goals.filter(
    ({ goal }) =>
      tx.events.some((event) => event.goal === goal.id) &&
      (command === 'start-goal' || (command === 'goal apply' && goal.created_at === tx.now)),
  );
  return [...sent, ...unheard, ...undispatched, ...started.flatMap((g) => channelWarning(session, tx, g))];
}
