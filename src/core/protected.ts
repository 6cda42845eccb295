import type { Location } from './layout.ts';
import { same, unique } from './model.ts';

export type Fields = Record<string, unknown>;
type Kind = Location['kind'];

const words = (text: string) => text.split(/\s+/);

/** When and in what order a record was written. These fields carry no decision. */
export const STAMPS = words('order created_at updated_at waiting_since opened_by opened_at since');

/** The fields that are the plan. All others are facts, which change only in a transition, beside its receipt. */
const PLAN_FIELDS: Partial<Record<Kind, string[]>> = {
  goal: words('id objective acceptance acceptance_by_agent stop_condition checks done_when quota overdue_after card'),
  todos: words(
    'id title priority body labels depends_on scopes capabilities write_scope checks branch pr issue defer_until',
  ),
  gates: words('id question kind options scope authority blocks blocks_lane blocks_goal pr'),
  effects: words('id todo condition'),
  monitors: words('id condition every'),
  progress: [],
};

/** The facts of a record that nothing has happened to yet. */
const UNTOUCHED: Partial<Record<Kind, Fields>> = {
  goal: { status: 'active' },
  todos: { status: 'open', evidence: [], notes: [] },
  gates: { status: 'open', delivery: { status: 'undelivered' } },
  effects: { status: 'pending' },
  monitors: { status: 'watching' },
  progress: { done: 0, superseded: 0, dropped: 0, recent: [], idle_turns: 0 },
};

const FACT_FILES: Partial<Record<Kind, string>> = {
  settings: 'the settings',
  agents: 'a lane, with its turn and its spends',
  pulls: 'what was read back from a pull request',
  done: 'finished Todos',
};

/** Why a file of this kind never changes without a receipt, if it holds no plan at all. */
export const protectedFile = (kind: Kind) => (PLAN_FIELDS[kind] ? undefined : `changes ${FACT_FILES[kind] ?? kind}`);

/** An answered Gate, a confirmed effect and the like are on record, plan fields included. */
export const isFinal = (record: Fields) =>
  ['answered', 'withdrawn', 'confirmed', 'met', 'closed'].includes(String(record.status));

export const differingKeys = (a: Fields, b: Fields) =>
  unique([...Object.keys(a), ...Object.keys(b)]).filter((key) => !same(a[key], b[key]));

/** Why a change to one record needs a receipt, or nothing if it only edits the plan. Records come with their defaults. */
export function protectedChange(kind: Kind, before: Fields | undefined, after: Fields | undefined): string | undefined {
  const fields = PLAN_FIELDS[kind];
  if (!fields) return protectedFile(kind);
  if (!after) return kind === 'effects' || kind === 'monitors' ? undefined : 'deletes a record';
  const old = before ?? UNTOUCHED[kind] ?? {};
  const parks = kind === 'todos' && [old, after].every(({ status }) => status === 'open' || status === 'deferred');
  // A reworded question has reached nobody, and saying so claims nothing.
  const asksAgain = kind === 'gates' && same(after.delivery, UNTOUCHED.gates?.delivery);
  const free = [...fields, ...STAMPS, ...(parks ? ['status'] : []), ...(asksAgain ? ['delivery'] : [])];
  const changed = differingKeys(old, after).filter((key) => isFinal(old) || !free.includes(key));
  if (changed.length === 0) return undefined;
  return `changes ${changed.join(', ')}${isFinal(old) ? ` of a record that is ${old.status}` : ''}`;
}

/** A record as it would be if it had only been planned. */
export function withoutFacts(kind: Kind, record: Fields): Fields {
  const kept = [...(PLAN_FIELDS[kind] ?? ['id']), ...STAMPS];
  const plan = Object.fromEntries(Object.entries(record).filter(([key]) => kept.includes(key)));
  return { ...plan, ...UNTOUCHED[kind], ...(plan.defer_until ? { status: 'deferred' } : {}) };
}
