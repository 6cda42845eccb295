import { splitCondition } from '../condition/condition.ts';
import type { Draft } from '../draft.ts';
import { type Violation, violationIn } from '../invariants.ts';
import type { GoalState } from '../model.ts';

/** References to records that do not exist, and ids that are in use. Commands prevent these, but a hand edit may not. */
function* brokenReferences(
  tx: Draft,
  g: GoalState,
): Generator<[Violation['kind'], id: string, field: string, fault: string]> {
  const known = (id: string) => g.todos.has(id) || !!tx.finished(g, id);
  const dangles = (condition = '') => {
    const [kind, id] = splitCondition(condition);
    return (kind === 'todo_done' && !known(id)) || (kind === 'monitor' && !g.monitors.has(id));
  };
  const lacks = (what?: string) => `names ${what}, which does not exist`;
  for (const { id, defer_until } of g.todos.values()) {
    if (tx.finished(g, id)) yield ['todos', id, 'id', 'has the id of a finished Todo'];
    if (dangles(defer_until)) yield ['todos', id, 'defer_until', lacks(defer_until)];
  }
  for (const { id, blocks, blocks_lane, ...gate } of g.gates.values()) {
    if (tx.finished(g, id)) yield ['gates', id, 'id', 'has the id of a finished Todo'];
    for (const todo of blocks) if (!known(todo)) yield ['gates', id, 'blocks', lacks(`the Todo "${todo}"`)];
    if (blocks_lane && !g.agents.has(blocks_lane))
      yield ['gates', id, 'blocks_lane', lacks(`the agent "${blocks_lane}"`)];
    if (gate.kind === 'user_gate' && !(gate.origin || blocks.length || gate.scope || blocks_lane || gate.blocks_goal))
      yield ['gates', id, 'id', 'is a user_gate that blocks nothing'];
  }
  for (const kind of ['effects', 'monitors'] as const)
    for (const { id, condition } of g[kind].values())
      if (dangles(condition)) yield [kind, id, 'condition', lacks(condition)];
  const { id, stop_condition: stop } = g.goal;
  if (stop !== g.progress.stop_met && dangles(stop)) yield ['goal', id, 'stop_condition', lacks(stop)];
}

export const NOUN = { goal: 'Goal', todos: 'Todo', gates: 'Gate', effects: 'effect', monitors: 'monitor' };

/** The first rule that a Goal breaks, by the full check that records written by hand need. */
export function brokenRule(tx: Draft, g: GoalState): Violation | undefined {
  const violation = violationIn(g, (id) => !!tx.finished(g, id));
  if (violation) return violation;
  const [[kind, id = '', field = '', fault] = []] = brokenReferences(tx, g);
  return kind && { code: 'invalid_state', kind, id, field, message: `${NOUN[kind]} "${id}" ${fault}` };
}
