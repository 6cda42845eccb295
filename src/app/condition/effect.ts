import * as effects from '../../core/condition/effects.ts';
import { pollKey } from '../../core/condition/polls.ts';
import type { Draft } from '../../core/draft.ts';
import { invalid } from '../../core/errors.ts';
import { typedId } from '../../core/ids.ts';
import type { Effect, GoalState } from '../../core/model.ts';
import { clip } from '../../core/text.ts';
import { liveTodo } from '../../core/todo/find.ts';
import type { Session } from '../session/session.ts';
import { poll } from './poll.ts';

/** The effects of live Todos: all, those of one Todo, or one. */
function select(g: GoalState, typed?: string): Effect[] {
  const id = typed === undefined ? undefined : typedId(typed);
  const found = [...g.effects.values()].filter((effect) => [undefined, effect.id, effect.todo].includes(id));
  if (found.length || typed === undefined) return found;
  throw invalid(
    'unknown_effect',
    `No open Todo of Goal "${g.goal.id}" has an effect "${clip(typed, 80)}".`,
    'loopx effect list',
  );
}

/**
 * An effect that is no longer live was confirmed: it is removed only with its Todo, which completes only after that.
 */
const asOfNow = (g: GoalState, effect: Effect): Effect =>
  g.effects.get(effect.id) ?? { ...effect, status: 'confirmed' };

export const declareEffect = (session: Session, input: { condition: string; todo: string }) =>
  session.change(
    'effect declare',
    input,
    (tx, g) => {
      const effect = effects.declareEffect(tx, g, liveTodo(tx, g, input.todo), input.condition);
      tx.emit(g, 'effect_declared', { todo: effect.todo, condition: effect.condition });
      return { effect: { ...effect } };
    },
    (_, g, { effect }) => ({ effect: asOfNow(g, effect) }),
  );

export const listEffects = (session: Session) => session.read((tx) => ({ effects: select(session.goal(tx)) }));

/** Asks the outside system whether pending effects have happened, whatever the command that made them reported. */
export async function readBackEffects(session: Session, input: { id?: string } = {}) {
  const { asked, keys } = await session.read((tx) => {
    const g = session.goal(tx);
    const asked = select(g, input.id);
    return {
      asked,
      keys: asked.flatMap(({ status, condition }) => (status === 'pending' && pollKey(g, condition)) || []),
    };
  });
  const polled = await poll(session, [...new Set(keys)], { command: 'effect readback' });
  const after = (tx: Draft) => {
    const now = asked.map((effect) => asOfNow(session.goal(tx), effect));
    return { revision: tx.revision as string, effects: now, effect: now.length === 1 ? now[0] : undefined };
  };
  return { ok: true as const, ...polled, ...(await session.peek(after)) };
}
