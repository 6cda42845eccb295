/** How a plan file and its Goal differ. */

import type { GoalState } from '../model.ts';
import { byAge, same } from '../model.ts';
import { differingKeys, type Fields, STAMPS } from '../protected.ts';

export interface PlannedChange {
  action: 'add' | 'change';
  kind: 'goal' | 'todo' | 'gate';
  id: string;
  /** The objective, title or question. */
  text: string;
  /** The fields that would change. */
  fields: string[];
}

/** What became different between two states of a Goal. Without `before`, the Goal is new. */
export function changesBetween(before: GoalState | undefined, after: GoalState): PlannedChange[] {
  const compare = <T extends { id: string }>(kind: PlannedChange['kind'], old: T | undefined, now: T, text: string) => {
    if (old && same(old, now)) return [];
    const fields = old ? differingKeys(old as Fields, now as Fields).filter((key) => !STAMPS.includes(key)) : [];
    return old && fields.length === 0
      ? []
      : [{ action: old ? 'change' : 'add', kind, id: now.id, text, fields } as const];
  };
  return [
    ...compare('goal', before?.goal, after.goal, after.goal.objective),
    ...[...after.todos.values()]
      .sort(byAge)
      .flatMap((todo) => compare('todo', before?.todos.get(todo.id), todo, todo.title)),
    ...[...after.gates.values()]
      .sort(byAge)
      .flatMap((gate) => compare('gate', before?.gates.get(gate.id), gate, gate.question)),
  ];
}
