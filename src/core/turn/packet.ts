import type { Draft } from '../draft.ts';
import type { Agent, GoalState, Turn } from '../model.ts';
import { auditSections } from './packet/audit.ts';
import { endingOf } from './packet/ending.ts';
import { goalSections } from './packet/goal.ts';
import { layOut } from './packet/layout.ts';
import type { Place } from './packet/place.ts';
import { planSections } from './packet/plan.ts';
import { todoSections } from './packet/todo.ts';

export type { Place };

/** Everything that an agent needs for one turn, in under 4 KB however large the Goal. */
export function packetFor(tx: Draft, g: GoalState, agent: Agent, turn: Turn, given: Place): string {
  const place: Place = { way: turn.runner ? 'edits' : 'commands', ...given };
  const todo = g.todos.get(turn.todo ?? '');
  const head = `Turn ${turn.id} of agent ${agent.id} in Goal ${g.goal.id}: ${todo ? `work on ${todo.id}` : turn.kind}.${turn.runner ? '' : ` If you go silent, another agent may take over after ${turn.expires_at}.`}`;
  const own = todo
    ? todoSections(tx, g, agent.id, todo, place)
    : turn.kind === 'replan'
      ? planSections(tx, g, turn, place)
      : turn.kind === 'audit'
        ? auditSections(tx, g, turn, place)
        : [];
  const identity = `--goal-id ${g.goal.id} --agent-id ${agent.id}`;
  return layOut(head, [...goalSections(g, agent, place), ...own], endingOf({ g, turn, place, identity }));
}
