import { chatOf, hostOf } from '../../agents/catalog.ts';
import { invalid } from '../../core/errors.ts';
import { chosenId } from '../../core/ids.ts';
import type { Session } from '../session/session.ts';

/** The text that a user pastes into a host to make it keep going. It names only the Goal and agent that they declared. */
export function bootstrapHost({ identity: { declared } }: Session, input: { host: string }) {
  const host = hostOf(input.host);
  const { bootstrap, entry, keptGoingBy } = chatOf(host);
  if (!bootstrap) {
    const message = `${host.name} needs no pasted text: it starts with ${entry}, and its driver is ${keptGoingBy}.`;
    throw invalid('no_bootstrap', message, `loopx host install ${host.id} --dry-run`);
  }
  const named = (['goal_id', 'agent_id'] as const).flatMap((key) =>
    declared[key] ? `${key} ${chosenId(declared[key])}` : [],
  );
  return {
    ok: true as const,
    host: host.id,
    text: bootstrap(`Join with ${[`host_surface ${host.id}`, ...named].join(', ')}.`),
  };
}
