import type { Draft } from '../core/draft.ts';
import { invalid } from '../core/errors.ts';
import { rejectViolation, violationIn } from '../core/invariants.ts';
import { donePath, eachRecord, evidencePath, locate, type RecordLocation, recordPath } from '../core/layout.ts';
import { faultIn } from '../core/shape.ts';
import { joinBucket, splitBucket } from './buckets.ts';
import type { Files } from './commit.ts';
import { CredentialGuard } from './credentials.ts';
import type { StoredHistory } from './history.ts';
import { asJson, formatOf } from './records.ts';
import { cleanerFor, type Screening } from './screening.ts';
import type { Snapshot } from './snapshot.ts';
import { LIMITS, toYaml } from './yaml.ts';

/** A record as YAML, once it has passed its schema. `old` is its earlier text, whose faults are not this write's. */
export function checkedYaml(
  kind: RecordLocation['kind'],
  record: object,
  old = '',
  guard = new CredentialGuard(),
): string {
  const { id } = record as { id?: string };
  const name = `${kind === 'done' ? 'todo' : kind.replace(/s$/, '')}${id ? ` "${id}"` : ''}`;
  const fault = faultIn(formatOf(kind), record);
  if (fault) throw invalid('invalid_input', `In ${name}, ${fault.message}.`);
  const text = toYaml(formatOf(kind), record);
  if (text.length > LIMITS.bytes)
    throw invalid(
      'invalid_input',
      `The ${name} would be larger than the limit of ${LIMITS.bytes / 2 ** 20} MB for one record.`,
    );
  guard.check(record, `The text for ${name}`, old);
  return text;
}

export interface Changes {
  files: Files;
  /** The snapshot that the files lead to, short of its revision. */
  next: Omit<Snapshot, 'revision'>;
}

/** Finds what a draft changed by comparing it with its snapshot, so that no rule has to report its own writes. */
export function changesIn(
  tx: Draft,
  base: Snapshot,
  history: StoredHistory,
  guard = new CredentialGuard(() => base.records.values()),
  screening?: Screening,
): Changes {
  const files: Files = new Map();
  const records = new Map(base.records);
  const seen = new Set<string>();
  const clean = cleanerFor(tx, screening);
  const stored = (kind: RecordLocation['kind'], record: object, old?: string) => checkedYaml(kind, record, old, guard);
  eachRecord(tx.state, (path, kind, record) => {
    const old = base.records.get(path);
    if (old !== undefined) seen.add(path);
    if (old === JSON.stringify(record)) return;
    clean(record, old);
    if (old === asJson(kind, record)) return;
    if (kind === 'todos' || kind === 'goal') Object.assign(record, { updated_at: tx.now });
    files.set(path, stored(kind, record, old));
    records.set(path, asJson(kind, record));
  });
  for (const path of seen.size < base.records.size ? base.records.keys() : []) {
    if (seen.has(path) || !tx.state.goals.has(locate(path)?.goal ?? '')) continue;
    files.set(path, undefined);
    records.delete(path);
  }

  const touched = new Set([...files.keys()].map((path) => locate(path)?.goal));
  const settled = new Set(base.settled.filter((key) => !touched.has(key.slice(0, key.indexOf('/')))));
  for (const [goal, g] of tx.state.goals) {
    const violation = touched.has(goal) && violationIn(g, (id) => !!settled.add(`${goal}/${id}`));
    if (violation) rejectViolation(violation);
  }

  const moves = [...tx.archive].flatMap(([goal, todos]) =>
    [...todos].map(([id, todo]) => ({ path: donePath(goal, id), goal, id, todo })),
  );
  const appends = tx.evidence.map(({ goal, record }) => ({ path: evidencePath(goal, record.id), record }));
  if (files.size + moves.length + appends.length) history.load([...moves, ...appends].map(({ path }) => path));
  const buckets = new Map<string, Map<string, string>>();
  for (const { path, goal, id, todo } of moves) {
    const documents = buckets.get(path) ?? splitBucket(history.text(path));
    if (todo) clean(todo, base.records.get(recordPath('todos', goal, id)));
    if (todo) documents.set(id, stored('done', todo, documents.get(id)));
    else documents.delete(id);
    buckets.set(path, documents);
  }
  for (const [path, documents] of buckets) {
    const text = joinBucket(documents.values());
    if (text !== history.text(path)) files.set(path, text || undefined);
  }
  clean(tx.evidence);
  for (const { path, record } of appends)
    files.set(path, (files.get(path) ?? history.text(path)) + joinBucket([stored('evidence', record)]));
  return { files, next: { ...base, records, settled: [...settled] } };
}
