/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, K>(values: T[], keyOf: (value: T) => K): Map<K, [T, ...T[]]> {
  const groups = new Map<K, [T, ...T[]]>();
  for (const value of values) groups.get(keyOf(value))?.push(value) ?? groups.set(keyOf(value), [value]);
  return groups;
}
