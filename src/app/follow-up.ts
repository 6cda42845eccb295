import type { Draft } from '../core/draft.ts';
import { openGates } from '../core/gate/blocking.ts';
import type { Session } from './session.ts';

/** What comes after a write that stands. It never fails the write; it returns warnings. */
export async function followUp(_session: Session, tx: Draft, _command: string): Promise<string[]> {
  const asked = [...tx.state.goals.values()]
    .flatMap(openGates)
    .filter(({ opened_at, delivery }) => opened_at === tx.now && delivery.status === 'undelivered');
  return asked
    .slice(0, 3)
    .map(({ id, authority }) => `Gate ${id} has reached nobody yet. It waits for ${authority.join(', ')}.`);
}
