import { type Location, locate } from './layout.ts';
import { same, unique } from './model.ts';

type Fields = Record<string, unknown>;

/** The fields that are the plan. All others are facts, which change only in a transition, beside its receipt. */
const PLAN_FIELDS: Partial<Record<Location['kind'], string[]>> = {
  goal: [
    'id',
    'objective',
    'acceptance',
    'acceptance_by_agent',
    'stop_condition',
    'checks',
    'done_when',
    'quota',
    'overdue_after',
    'card',
    'created_at',
    'updated_at',
  ],
  todos: [
    ...[
      'id',
      'title',
      'priority',
      'body',
      'labels',
      'depends_on',
      'scopes',
      'capabilities',
      'write_scope',
      'checks',
      'branch',
      'pr',
      'issue',
    ],
    ...['defer_until', 'waiting_since', 'order', 'created_at', 'updated_at'],
  ],
  gates: [
    'id',
    'question',
    'kind',
    'options',
    'scope',
    'authority',
    'blocks',
    'blocks_lane',
    'blocks_goal',
    'pr',
    'order',
    'opened_by',
    'opened_at',
  ],
  effects: ['id', 'todo', 'condition', 'since'],
  monitors: ['id', 'condition', 'every', 'since'],
  progress: [],
};

/** The facts of a record that nothing has happened to yet. */
const UNTOUCHED: Partial<Record<Location['kind'], Fields>> = {
  goal: { status: 'active' },
  todos: { status: 'open', evidence: [], notes: [] },
  gates: { status: 'open', delivery: { status: 'undelivered' } },
  effects: { status: 'pending' },
  monitors: { status: 'watching' },
  progress: { done: 0, superseded: 0, dropped: 0, recent: [], idle_turns: 0 },
};

/** Why a change to one file needs a receipt, or nothing if it only edits the plan. Records are given with their defaults. */
export function protectedChange(
  path: string,
  before: Fields | undefined,
  after: Fields | undefined,
): string | undefined {
  const kind = locate(path)?.kind;
  if (!kind) return 'is no file of the state format';
  const fields = PLAN_FIELDS[kind];
  if (!fields) return `changes ${kind === 'done' ? 'finished Todos' : kind}`;
  if (!after) return kind === 'effects' || kind === 'monitors' ? undefined : 'is deleted, and work is never deleted';
  const old = before ?? UNTOUCHED[kind] ?? {};
  const settled = ['answered', 'withdrawn', 'confirmed', 'met', 'closed'].includes(String(old.status));
  const parks =
    kind === 'todos' && [old.status, after.status].every((status) => status === 'open' || status === 'deferred');
  const changed = unique([...Object.keys(old), ...Object.keys(after)]).filter(
    (key) => !same(old[key], after[key]) && (settled || !(fields.includes(key) || (key === 'status' && parks))),
  );
  return changed.length ? `changes ${changed.join(', ')}` : undefined;
}
