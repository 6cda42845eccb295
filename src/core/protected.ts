import type { FieldRules } from './fields.ts';
import { AGENT_FIELDS, EFFECT_FIELDS, GATE_FIELDS, GOAL_FIELDS, MONITOR_FIELDS } from './fields.ts';
import type { RecordLocation } from './layout.ts';
import { same, unique } from './model.ts';
import { TODO_FIELDS } from './todo/fields.ts';

export type Fields = Record<string, unknown>;
type Kind = RecordLocation['kind'];

const FIELDS: Partial<Record<Kind, Record<string, FieldRules>>> = {
  goal: GOAL_FIELDS,
  todos: TODO_FIELDS,
  gates: GATE_FIELDS,
  effects: EFFECT_FIELDS,
  monitors: MONITOR_FIELDS,
  progress: {},
};

const namesWhere = (tables: Partial<Record<string, FieldRules>>[], test: (rules: FieldRules) => boolean) =>
  unique(
    tables.flatMap((table) => Object.entries(table).flatMap(([name, rules]) => (rules && test(rules) ? name : []))),
  );

/** The names of such fields in any kind of record. A name has the same rules in every kind that has it. */
export const fieldsWhere = (test: (rules: FieldRules) => boolean) =>
  namesWhere([...Object.values(FIELDS), AGENT_FIELDS], test);

export const STAMPS = fieldsWhere(({ role }) => role === 'stamp');

/** Nothing, for a kind of file that holds no plan at all. */
const planFields = (kind: Kind) => FIELDS[kind] && namesWhere([FIELDS[kind]], ({ role }) => role === 'plan');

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
  agents: 'an agent, with its turn and its spends',
  pulls: 'what was read back from a pull request',
  done: 'finished Todos',
};

/** Why a file of this kind never changes without a receipt, if it holds no plan at all. */
export const protectedFile = (kind: Kind) => (planFields(kind) ? undefined : `changes ${FACT_FILES[kind] ?? kind}`);

/** Whether a record may no longer be edited at all, such as an answered Gate or a confirmed effect. */
export const isFinal = (record: Fields) =>
  ['answered', 'withdrawn', 'confirmed', 'met', 'closed'].includes(String(record.status));

export const differingKeys = (a: Fields, b: Fields) =>
  unique([...Object.keys(a), ...Object.keys(b)]).filter((key) => !same(a[key], b[key]));

/** Why a change to one record needs a receipt, or nothing if it only edits the plan. Records come with their defaults. */
export function protectedChange(kind: Kind, before: Fields | undefined, after: Fields | undefined): string | undefined {
  const fields = planFields(kind);
  if (!fields) return protectedFile(kind);
  if (!after) return kind === 'effects' || kind === 'monitors' ? undefined : 'deletes a record';
  const old = before ?? UNTOUCHED[kind] ?? {};
  const parks = kind === 'todos' && [old, after].every(({ status }) => status === 'open' || status === 'deferred');
  // A hand edit may set a Gate back to undelivered, as rewording its question should.
  const asksAgain = kind === 'gates' && same(after.delivery, UNTOUCHED.gates?.delivery);
  const free = [...fields, ...STAMPS, ...(parks ? ['status'] : []), ...(asksAgain ? ['delivery'] : [])];
  const changed = differingKeys(old, after).filter((key) => isFinal(old) || !free.includes(key));
  if (changed.length === 0) return undefined;
  return `changes ${changed.join(', ')}${isFinal(old) ? ` of a record that is ${old.status}` : ''}`;
}

/** A record as it would be if it had only been planned. */
export function withoutFacts(kind: Kind, record: Fields): Fields {
  const kept = [...(planFields(kind) ?? ['id']), ...STAMPS];
  const plan = Object.fromEntries(Object.entries(record).filter(([key]) => kept.includes(key)));
  return { ...plan, ...UNTOUCHED[kind], ...(plan.defer_until ? { status: 'deferred' } : {}) };
}
