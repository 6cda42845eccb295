import { given, same } from '../model.ts';
import { differingKeys, type Fields, fieldsWhere, STAMPS } from '../protected.ts';

const SETS = fieldsWhere(({ merge }) => merge === 'set');
const MAPS = fieldsWhere(({ merge }) => merge === 'map');

export function without<T>(items: T[], others: T[]): T[] {
  const gone = new Set(others.map((item) => JSON.stringify(item)));
  return items.filter((item) => !gone.has(JSON.stringify(item)));
}

/**
 * A three-way merge: applies to `today` what changed from `before` to `after`. A field that both sides changed keeps
 * today's value, and is listed in `conflicts`.
 */
export function mergeFields(before: Fields, after: Fields, today: Fields): { merged: Fields; conflicts: string[] } {
  const merged = { ...today };
  const conflicts: string[] = [];
  for (const key of differingKeys(before, after)) {
    const values = [before[key], after[key], today[key]];
    if (same(today[key], before[key]) || same(today[key], after[key])) merged[key] = after[key];
    else if (SETS.includes(key)) {
      const [old = [], wanted = [], now = []] = values as (unknown[] | undefined)[];
      merged[key] = [...without(now, without(old, wanted)), ...without(without(wanted, old), now)];
    } else if (MAPS.includes(key)) {
      const [old = {}, wanted = {}, now = {}] = values as (Fields | undefined)[];
      const inner = mergeFields(old, wanted, now);
      merged[key] = inner.merged;
      conflicts.push(...inner.conflicts.map((name) => `${key}.${name}`));
    } else if (!STAMPS.includes(key)) conflicts.push(key);
  }
  return { merged: given(merged), conflicts };
}
