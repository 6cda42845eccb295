import { chatOf, hostOf } from '../../agents/catalog.ts';
import { LoopxError } from '../../core/errors.ts';
import { openGoalIds } from '../../core/goal/select.ts';
import { type Card, given } from '../../core/model.ts';
import { cardOf, qualify } from '../../core/qualify.ts';
import { channelsOf } from '../notice/channels.ts';
import type { Session } from '../session/session.ts';

/** Judges a card on one host. With no session there are no channels and no Goal. */
export function qualifyCard(card: Card, surface = 'shell', channels: string[] = []) {
  const host = hostOf(surface);
  const { hasOwnGoal, abilities, wakesForDays } = chatOf(host);
  const means = {
    host: host.id,
    own_goal: !!hasOwnGoal,
    ...abilities,
    wake_days: wakesForDays,
    channels,
  };
  return { ok: true as const, ...qualify(card, means), means };
}

/**
 * Judges the card that is given. With `--goal-id`, or with no field given, it fills the rest from the Goal.
 * It writes nothing, and needs no state branch.
 */
export async function qualifyGoal(session: Session, input: Card = {}) {
  const { identity } = session;
  const typed = given(input);
  const known = await session
    .read((tx) => {
      const wanted = identity.declared.goal_id || (Object.keys(typed).length === 0 && openGoalIds(tx.state).length > 0);
      const g = wanted ? session.goal(tx) : undefined;
      const surface = tx.actor.kind === 'agent' ? g?.agents.get(tx.actor.id)?.host_surface : undefined;
      return { goal_id: g?.goal.id, card: g && cardOf(g), surface, channels: channelsOf(session, tx) };
    })
    .catch((error) =>
      error instanceof LoopxError && error.code === 'not_initialized' ? undefined : Promise.reject(error),
    );
  const surface = identity.surface ?? known?.surface;
  return {
    ...qualifyCard({ ...known?.card, ...typed }, surface, known?.channels ?? channelsOf(session)),
    revision: known?.revision,
    goal_id: known?.goal_id,
    warnings: surface ? undefined : ['No host was declared, so this is judged for a plain shell. See --host-surface.'],
  };
}
