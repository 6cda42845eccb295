import type { Run } from '../core/model.ts';

export const SETTINGS = ['task', 'runner', 'model', 'verifier', 'budget'] as const;
const APPROACHES = ['conversation', 'host_goal', 'loopx'] as const;

/** A `rate` is the share of runs in which it held; the rest are summed up by their median. */
export const MEASURES = {
  completed: { label: 'Completed', unit: 'rate' },
  verifier_passed: { label: 'Verifier passed', unit: 'rate' },
  erroneous_writes: { label: 'Erroneous writes', unit: 'count' },
  human_interventions: { label: 'Human interventions', unit: 'count' },
  stop_policy_correct: { label: 'Stopped correctly', unit: 'rate' },
  wall_time_s: { label: 'Wall time', unit: 'seconds' },
  cost_usd: { label: 'Cost', unit: 'usd' },
} as const;
export type Measure = keyof typeof MEASURES;

export interface Figure {
  /** How many runs recorded this measure. The others count for nothing, and never as zero. */
  known: number;
  value: number | null;
  min: number | null;
  max: number | null;
}

export interface Comparison {
  /** `experience` is what happened, with no claim about why. */
  kind: 'controlled' | 'experience';
  runs: number;
  /** Why it is not controlled: each setting with more than one value, or with none in some run. */
  mismatches: { setting: string; values: unknown[]; unknown: number }[];
  approaches: { approach: Run['approach']; runs: number; measures: Record<Measure, Figure> }[];
  /** Empty unless controlled. A difference is null when any run on either side lacks the measure. */
  differences: { approach: Run['approach']; baseline: Run['approach']; measures: Record<Measure, number | null> }[];
}

export function compare(runs: Run[]): Comparison {
  const approaches = APPROACHES.flatMap((approach) => {
    const own = runs.filter((run) => run.approach === approach);
    return own.length > 0 ? { approach, runs: own.length, measures: byMeasure((name) => figure(own, name)) } : [];
  });
  const mismatches = SETTINGS.map((setting) => {
    const stated = runs.map((run) => run.setup?.[setting]).filter(isStated);
    const values = [...new Map(stated.map((value) => [canonical(value), value])).values()];
    return { setting, values, unknown: runs.length - stated.length };
  }).filter(({ values, unknown }) => values.length > 1 || unknown > 0);

  const controlled = mismatches.length === 0 && approaches.length > 1;
  const differences = (controlled ? approaches : []).flatMap((one, index) =>
    approaches.slice(0, index).map((baseline) => ({
      approach: one.approach,
      baseline: baseline.approach,
      measures: byMeasure((name) => {
        const complete = [one, baseline].every((side) => side.measures[name].known === side.runs);
        return complete ? round(Number(one.measures[name].value) - Number(baseline.measures[name].value)) : null;
      }),
    })),
  );
  return { kind: controlled ? 'controlled' : 'experience', runs: runs.length, mismatches, approaches, differences };
}

const byMeasure = <T>(make: (name: Measure) => T) =>
  Object.fromEntries(Object.keys(MEASURES).map((name) => [name, make(name as Measure)])) as Record<Measure, T>;

const round = (value: number) => Number(value.toFixed(6));

function figure(runs: Run[], name: Measure): Figure {
  const values = runs.flatMap((run) => run.measures?.[name] ?? []).map(Number);
  values.sort((a, b) => a - b);
  const middle = values.slice(Math.ceil(values.length / 2) - 1, Math.floor(values.length / 2) + 1);
  const counted = MEASURES[name].unit === 'rate' ? values : middle;
  const value = values.length > 0 ? round(counted.reduce((sum, one) => sum + one) / counted.length) : null;
  return { known: values.length, value, min: values[0] ?? null, max: values.at(-1) ?? null };
}

/** Two runs that both say nothing about their model have not shown that it was the same one. */
function isStated(value: unknown): boolean {
  if (value === null || value === undefined) return false;
  if (typeof value === 'object') return Object.values(value).some(isStated);
  return !/^(|\?|unknown|n\/a)$/i.test(String(value).trim());
}

/** The order of keys, and space around a value, make no difference to a setting. */
function canonical(value: unknown): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(String(value).trim());
  const entries = Object.entries(value).map(([key, inner]) => `${JSON.stringify(key)}:${canonical(inner)}`);
  return `{${entries.sort().join()}}`;
}
