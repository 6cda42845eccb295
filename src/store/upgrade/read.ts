/** Upgrades records as they are read. Nothing here writes. */

import { FORMAT } from '../../core/format.ts';
import { assemble, eachRecord, locate, type RecordLocation, SETTINGS_PATH } from '../../core/layout.ts';
import type { StateProblem } from '../../core/model.ts';
import { isRecord } from '../../core/shape.ts';
import type { ReadFiles } from '../buckets.ts';
import { STEPS } from './steps.ts';

type Kind = RecordLocation['kind'];

/** What to do to a record of this kind, from a state of this format, before it is validated. */
export function upgradeOf(kind: Kind, format: number): ((record: unknown) => void) | undefined {
  const isNeverRewritten = kind === 'evidence' || kind === 'receipts';
  if (format >= FORMAT && !isNeverRewritten) return undefined;
  return (record) => {
    if (isRecord(record)) for (const step of STEPS) step.record?.[kind === 'done' ? 'todos' : kind]?.(record);
  };
}

/** Runs the steps that span records, on the live records of an older state, which are given as JSON by path. */
export function upgradeGoals(
  records: Map<string, string>,
  faults: StateProblem[],
  read: ReadFiles,
  asJson: (kind: Kind, record: object) => string,
) {
  const state = assemble(records, faults);
  const before = new Map<string, string>();
  eachRecord(state, (path, _, record) => before.set(path, JSON.stringify(record)));
  if (records.has(SETTINGS_PATH)) state.settings.format = FORMAT;
  for (const g of state.goals.values()) for (const step of STEPS) step.goal?.(g, read);

  // A record that was written by hand may lie in another folder than the one that its id gives.
  const storedAt = (path: string) => {
    const place = JSON.stringify(locate(path));
    return records.has(path)
      ? path
      : ([...records.keys()].find((file) => JSON.stringify(locate(file)) === place) ?? path);
  };
  eachRecord(state, (path, kind, record) => {
    if (before.get(path) !== JSON.stringify(record)) records.set(storedAt(path), asJson(kind, record));
    before.delete(path);
  });
  for (const path of before.keys()) records.delete(storedAt(path));
}
