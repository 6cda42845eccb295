import { invalid } from '../errors.ts';
import { typedId } from '../ids.ts';
import type { Gate, GoalState } from '../model.ts';
import { clip } from '../text.ts';

export function findGate(g: GoalState, typed: string): Gate {
  const gate = g.gates.get(typedId(typed));
  if (gate) return gate;
  throw invalid(
    'unknown_gate',
    `Goal "${g.goal.id}" has no Gate "${clip(typed, 80)}".`,
    `loopx gate list --goal-id ${g.goal.id}`,
  );
}
