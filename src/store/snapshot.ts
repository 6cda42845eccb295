import type { StateProblem } from '../core/model.ts';
import { readCache, writeCache } from './cache.ts';

/** The live state at one revision, parsed and validated. It never changes; drafts are built from it. */
export interface Snapshot {
  revision: string;
  /** The format in which it is stored. Its records here are in today's. */
  format: number;
  /** Each valid live record as JSON, by path. */
  records: Map<string, string>;
  /** Files that break their schema. */
  faults: StateProblem[];
  /** Rules that valid files break together. */
  violations: StateProblem[];
  /** `GOAL/ID` of the finished Todos that live ones depend on, so that history is not searched for them again. */
  settled: string[];
}

export const problemsOf = (snapshot: Snapshot) => [...snapshot.faults, ...snapshot.violations];

/** A line for each record: a write then stringifies only what it changed. */
export function saveSnapshot(file: string, { records, ...rest }: Snapshot) {
  const lines = [JSON.stringify(rest)];
  records.forEach((json, path) => {
    lines.push(path, json);
  });
  writeCache(file, lines.join('\n'));
}

export function cachedSnapshot(file: string): Snapshot | undefined {
  const lines = readCache(file)?.split('\n');
  if (!lines) return undefined;
  const records = new Map<string, string>();
  for (let i = 1; i < lines.length; i += 2) records.set(lines[i] as string, lines[i + 1] as string);
  return { ...JSON.parse(lines[0] as string), records };
}
