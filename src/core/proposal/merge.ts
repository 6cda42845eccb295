import type { Draft } from '../draft.ts';
import { blockingGates } from '../gate/blocking.ts';
import { recordPath } from '../layout.ts';
import {
  byAge,
  emptyGoalState,
  type Gate,
  type Goal,
  type GoalState,
  lastOrder,
  type StateProblem,
  same,
  type Todo,
  unique,
} from '../model.ts';
import { differingKeys, type Fields, isFinal, STAMPS } from '../protected.ts';
import { followEdit } from '../todo/edit.ts';
import type { RecordChange } from './change.ts';
import { mergeFields, without } from './fields.ts';
import { brokenRule, NOUN } from './links.ts';
import { type GateBlock, inWords } from './words.ts';

export interface Merged {
  /** What the merge does to today's state, in words: a summary, then a line for each change. */
  changes: string[];
  problems: StateProblem[];
}

const recordsOf = (g: GoalState, kind: Exclude<RecordChange['kind'], 'goal'>) =>
  g[kind] as unknown as Map<string, Fields>;

/** Each pair of a Gate and something that it blocks. */
function blocksIn(g: GoalState | undefined): GateBlock[] {
  if (!g) return [];
  const blocking = blockingGates(g);
  const pairs = (gates: Gate[], blocked: string) => gates.map(({ id }) => ({ gate: id, blocked }));
  return [
    ...[...g.todos.values()].flatMap((todo) => pairs(blocking.of(todo), todo.id)),
    ...[...g.agents.keys()].flatMap((agent) => pairs(blocking.ofAgent(agent), `agent ${agent}`)),
    ...pairs(blocking.ofGoal(), 'the Goal'),
  ];
}

/** A new record gets the time at which the proposal is accepted, and an order after that of the existing records. */
function stamped(tx: Draft, { kind, after }: RecordChange, order: number): Fields {
  const stamps = {
    goal: { created_at: tx.now },
    todos: { order, created_at: tx.now, waiting_since: after?.defer_until ? tx.now : undefined },
    gates: { order, opened_at: tx.now },
    effects: { since: tx.now },
    monitors: { since: tx.now },
  };
  return { ...after, ...stamps[kind] };
}

/** The record after the merge, or why there is none. */
function mergeRecord({ kind, before, after }: RecordChange, today: Fields, now: string): Fields | string | undefined {
  if (!after) return undefined;
  if (!before) {
    const clash = differingKeys(after, today).filter((key) => !STAMPS.includes(key) && key !== 'delivery');
    return clash.length ? `was added meanwhile, with another ${clash.join(', ')}` : today;
  }
  const { merged, conflicts } = mergeFields({ ...before, delivery: 0 }, { ...after, delivery: 0 }, today);
  const changed = differingKeys(today, merged).filter((key) => !STAMPS.includes(key));
  if (isFinal(today) && changed.length) return `is ${today.status} by now`;
  if (conflicts.length) return `was changed meanwhile, in ${conflicts.join(', ')} too`;
  if (kind === 'gates' && ['question', 'options', 'authority', 'kind'].some((key) => changed.includes(key)))
    merged.delivery = { status: 'undelivered' };
  if (changed.includes('defer_until')) merged.waiting_since = merged.defer_until && now;
  return changed.length ? merged : today;
}

/** Merges a proposal into a draft, record by record and field by field. With a problem, the draft is of no use. */
export function mergeProposal(tx: Draft, proposed: RecordChange[]): Merged {
  const { goals } = tx.state;
  const touched = unique(proposed.map(({ goal }) => goal));
  const problems = tx.state.problems
    .filter(({ goal }) => touched.includes(goal ?? ''))
    .map((problem) => ({ ...problem, message: `the state is invalid already: ${problem.message}` }));
  if (problems.length) return { changes: inWords(proposed, []), problems };

  const blockedBefore = new Map(touched.map((goal) => [goal, blocksIn(goals.get(goal))]));
  const orders = new Map<object, number>();
  const done: RecordChange[] = [];
  const age = ({ kind, id, after }: RecordChange) => ({ id, order: kind === 'goal' ? -1 : (after?.order as number) });
  for (const change of proposed.toSorted((a, b) => byAge(age(a), age(b)))) {
    const { file, goal, kind, id, before, after } = change;
    const refuse = (why: string) => {
      problems.push({ goal, file, line: 1, message: `${NOUN[kind]} "${id}" ${why}` });
      done.push(change);
    };
    const g = goals.get(goal);
    if (!g) {
      if (kind !== 'goal') refuse(`belongs to Goal "${goal}", which does not exist`);
      else {
        goals.set(goal, emptyGoalState(stamped(tx, change, 0) as unknown as Goal));
        done.push(change);
      }
      continue;
    }
    const records = kind === 'goal' ? new Map([[id, g.goal as unknown as Fields]]) : recordsOf(g, kind);
    const today = records.get(id);
    let next: Fields | string | undefined;
    if (today) next = mergeRecord(change, today, tx.now);
    else if (after && kind === 'todos' && tx.finished(g, id)) next = `is ${tx.finished(g, id)?.status} by now`;
    else if (after && before) next = 'is gone by now';
    else if (after) {
      orders.set(records, (orders.get(records) ?? lastOrder(records)) + 1);
      next = stamped(tx, change, orders.get(records) ?? 0);
    }
    if (same(next, today)) continue;
    if (typeof next === 'string') refuse(next);
    else if (g.goal.status === 'closed') refuse(`belongs to Goal "${goal}", which is closed`);
    else {
      if (!next) records.delete(id);
      else if (kind === 'goal') g.goal = next as unknown as Goal;
      else records.set(id, next);
      done.push({ ...change, before: today, after: next && structuredClone(next) });
      if (kind === 'todos' && today && next) followEdit(tx, g, today as unknown as Todo, next as unknown as Todo);
    }
  }

  const lifted = touched.flatMap((goal) => {
    const g = goals.get(goal);
    const rule = g && problems.length === 0 ? brokenRule(tx, g) : undefined;
    if (rule) {
      const named = proposed.find((each) => each.goal === goal && each.kind === rule.kind && each.id === rule.id);
      problems.push({
        goal,
        file: named?.file ?? recordPath(rule.kind, goal, rule.id),
        line: 1,
        message: rule.message,
      });
    }
    return without(blockedBefore.get(goal) ?? [], blocksIn(g));
  });
  return { changes: inWords(done, lifted), problems };
}
