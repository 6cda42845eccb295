import type { Draft } from '../draft.ts';
import { forgeSettings } from '../forge.ts';
import { ROLE_NAMES, rolesHeldWith } from '../gate/authority.ts';
import { typedId } from '../ids.ts';
import type { GoalStatus } from '../status.ts';
import { noticesOf } from './notices.ts';
import type { Wait } from './waits.ts';

/** Something that waits for a person. */
export interface Ask extends Wait {
  goal_id: string;
  repo?: string;
  /** How many Todos it holds up. `todos` has only the first few. */
  blocks: number;
  /** Every reply that the person can give. */
  commands: string[];
}

export const oldestFirst = (a: Ask, b: Ask) => Date.parse(a.since) - Date.parse(b.since);

/** All that waits for anybody: questions, reviews, a spent quota, a paused Goal, a broken one. */
export function asksOf(tx: Draft, goals: GoalStatus[]): Ask[] {
  return goals
    .flatMap(({ goal_id, status, waiting_on, next_actor, stopped_at }): Ask[] => {
      const g = tx.state.goals.get(goal_id);
      if (!g) {
        const { who, action } = next_actor;
        const since = waiting_on[0]?.since ?? tx.now;
        return [
          { goal_id, kind: 'gate', id: status, who, since, what: stopped_at, todos: [], blocks: 0, commands: [action] },
        ];
      }
      const notices = noticesOf(g, tx.now);
      return waiting_on
        .filter(({ delivery, kind }) => delivery || kind === 'gate')
        .map((wait) => {
          const notice = notices.find(({ kind, id }) => kind === wait.kind && id === wait.id);
          const commands = notice?.commands ?? (wait.action ? [wait.action] : []);
          return { ...wait, goal_id, blocks: notice?.todos.length ?? 0, commands };
        });
    })
    .sort(oldestFirst);
}

/**
 * What waits for these logins or roles. The state does not know who holds a role, so a question for a role is also
 * listed for each login that a forge's `setup --notify` named. For anyone else, `for_roles` counts those questions.
 */
export function inboxOf(tx: Draft, goals: GoalStatus[], who: string[]) {
  const login = (name: string) => typedId(name).replace(/^@/, '');
  const names = who.map(login);
  const isTold = forgeSettings(tx.state.settings)?.notify.some((name) => names.includes(login(name)));
  const roles = isTold ? ROLE_NAMES : rolesHeldWith(names);
  const waitsFor = (ask: Ask, anyOf: string[]) => ask.who.split(',').some((name) => anyOf.includes(login(name)));
  const asks = asksOf(tx, goals);
  const inbox = asks.filter((ask) => waitsFor(ask, [...names, ...roles]));
  const isListed = (goal: GoalStatus, wait: Wait) =>
    inbox.some(({ goal_id, kind, id }) => goal_id === goal.goal_id && kind === wait.kind && id === wait.id);
  return {
    inbox,
    for_roles: asks.filter((ask) => !inbox.includes(ask) && waitsFor(ask, ROLE_NAMES)).length,
    goals: goals
      .filter((goal) => inbox.some(({ goal_id }) => goal_id === goal.goal_id))
      .map((goal) => ({ ...goal, waiting_on: goal.waiting_on.filter((wait) => isListed(goal, wait)) })),
  };
}
