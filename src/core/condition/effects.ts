import type { Draft } from '../draft.ts';
import { recordEvidence } from '../evidence.ts';
import { derivedId } from '../ids.ts';
import type { Effect, GoalState, Todo } from '../model.ts';
import { requirePerson } from '../people.ts';
import { checkedCondition, judge, rulesOf } from './condition.ts';

export const effectsOf = (g: GoalState, todo: { id: string }) =>
  [...g.effects.values()].filter((effect) => effect.todo === todo.id);

export const pendingEffects = (g: GoalState, todo: Todo) =>
  effectsOf(g, todo).filter((effect) => effect.status === 'pending');

/** Whether the Todo's agent must bring the effect about itself, or can only wait for it. */
export const isOwnEffect = (effect: Effect) => rulesOf(effect.condition).agentCanCause;

export function declareEffect(tx: Draft, g: GoalState, todo: Todo, typed: string): Effect {
  const condition = checkedCondition(tx, g, typed);
  const known = effectsOf(g, todo).find((effect) => effect.condition === condition);
  const effect: Effect = known ?? {
    id: derivedId('f', `${todo.id} ${condition}`),
    todo: todo.id,
    condition,
    status: 'pending',
    since: tx.now,
  };
  g.effects.set(effect.id, effect);
  return effect;
}

/** Makes these the Todo's effects. Taking one away is a person's act. */
export function setEffects(tx: Draft, g: GoalState, todo: Todo, typed: string[]) {
  const kept = typed.map((condition) => declareEffect(tx, g, todo, condition));
  for (const effect of effectsOf(g, todo).filter((each) => !kept.includes(each))) {
    requirePerson(tx, `remove the effect ${effect.condition} from "${todo.id}"`);
    g.effects.delete(effect.id);
  }
}

export function confirmEffects(tx: Draft, g: GoalState) {
  for (const effect of g.effects.values()) {
    if (effect.status !== 'pending' || judge(tx, g, effect.condition) !== 'met') continue;
    effect.status = 'confirmed';
    effect.confirmed_at = tx.now;
    recordEvidence(
      tx,
      g,
      { tier: 'readback', result: 'passed', summary: `${effect.condition} read back` },
      g.todos.get(effect.todo),
    );
    tx.emit(g, 'effect_confirmed', { todo: effect.todo, condition: effect.condition });
  }
}
