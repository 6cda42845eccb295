import { behindMonitor, judge, pullNamedBy, rulesOf, splitCondition } from '../condition/condition.ts';
import type { Draft } from '../draft.ts';

import { Frontier } from '../frontier.ts';
import { byAge, type GoalState, type Todo } from '../model.ts';
import { pullsByNumber, pullWaitsFor } from '../pull/standing.ts';

/** A wait for CI, the clock, a Condition, or an agent with a capability that none has. */
export interface OutsideWait {
  /** Names the wait for as long as it lasts. */
  key: string;
  kind: 'ci' | 'review' | 'monitor' | 'effect' | 'agent' | 'time';
  id: string;
  who: string;
  what: string;
  since: string;
  todos: Todo[];
  pr?: number;
  /** Nothing promises that it ends, so it can be overdue. */
  endless: boolean;
  impossible?: boolean;
}

function conditionWait(tx: Draft, g: GoalState, condition: string, since: string): OutsideWait | undefined {
  const [kind, argument] = splitCondition(condition);
  const impossible = judge(tx, g, condition) === 'impossible';
  // Waiting for a live Todo is not listed, since whatever that Todo waits for is listed already.
  if (kind === 'todo_done' && !impossible) return undefined;
  return {
    ...rulesOf(condition).wait(argument, condition),
    key: condition,
    what: condition,
    since,
    todos: [],
    pr: pullNamedBy(condition),
    impossible,
    endless: rulesOf(behindMonitor(g, condition)).endless,
  };
}

/** Todos that wait for the same thing share one wait, and so one Gate when it is overdue. */
export function outsideWaits(tx: Draft, g: GoalState): OutsideWait[] {
  const waits = new Map<string, OutsideWait>();
  const add = (wait: OutsideWait | undefined, todo?: Todo) => {
    if (!wait) return;
    const shared = waits.get(wait.key) ?? wait;
    if (wait.since < shared.since) shared.since = wait.since;
    if (todo) shared.todos.push(todo);
    waits.set(wait.key, shared);
  };
  const offered = new Set([...g.agents.values()].map((agent) => agent.capabilities));
  const frontier = new Frontier(g, tx.now);
  const waiting = [...g.todos.values()].filter(({ defer_until, capabilities }) => defer_until || capabilities.length);
  for (const todo of waiting.sort(byAge)) {
    if (todo.defer_until)
      add(conditionWait(tx, g, todo.defer_until, todo.waiting_since ?? todo.created_at ?? tx.now), todo);
    if (
      todo.capabilities.length === 0 ||
      [...offered].some((has) => todo.capabilities.every((name) => has.includes(name)))
    )
      continue;
    const obstacle = frontier.obstacle(todo);
    if (obstacle && !(obstacle.kind === 'gate' && obstacle.gates.every((gate) => gate.origin?.kind === 'wait')))
      continue;
    const id = todo.capabilities.join(', ');
    const who = `an agent that can do ${id}`;
    add(
      {
        key: `capability:${id}`,
        kind: 'agent',
        id: todo.id,
        who,
        what: who,
        since: readySince(g, todo, tx.now),
        todos: [],
        endless: true,
      },
      todo,
    );
  }
  for (const effect of g.effects.values()) {
    const todo = g.todos.get(effect.todo);
    if (effect.status !== 'pending' || todo?.status !== 'in_review') continue;
    const wait = conditionWait(tx, g, effect.condition, todo.waiting_since ?? effect.since);
    add(wait && { ...wait, key: `effect:${effect.id}`, kind: 'effect', id: effect.id }, todo);
  }
  for (const pull of pullsByNumber(g)) {
    const waitsFor = pullWaitsFor(g, pull);
    if (waitsFor !== 'ci' && waitsFor !== 'reopening') continue;
    const what = waitsFor === 'ci' ? `CI to pass on PR #${pull.id}` : `the closed PR #${pull.id} to merge`;
    const todos = pull.todos.flatMap((id) => g.todos.get(id) ?? []);
    add({
      key: pullWaitKey(pull),
      kind: 'ci',
      id: pull.id,
      who: 'CI',
      what,
      since: pull.since,
      todos,
      pr: Number(pull.id),
      endless: true,
      impossible: waitsFor === 'reopening',
    });
  }
  return [...waits.values()];
}

/** When a Todo became free to start, as far as the live state tells. A note or an edit does not restart the wait. */
export function readySince(g: GoalState, todo: Todo, now: string): string {
  const freed = g.progress.recent.findLast(({ id }) => todo.depends_on.includes(id))?.at;
  const answered = [...g.gates.values()].flatMap((gate) =>
    gate.answer && !gate.origin && gate.blocks.includes(todo.id) ? gate.answer.at : [],
  );
  return (
    [todo.waiting_since ?? todo.created_at ?? g.goal.created_at ?? now, freed ?? '', ...answered].sort().at(-1) ?? now
  );
}

/** The key of the wait for a pull request, and of the question about it once it is overdue. */
export const pullWaitKey = ({ id }: { id: string }) => `pr:${id}`;
