import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ERROR_KINDS, kindOfStored, wasStopped } from '../src/core/error-codes.ts';

const PAGE = readFileSync('docs/recovery.md', 'utf8');
const CODES = Object.keys(ERROR_KINDS);

const quoted = (text) => [...text.matchAll(/`([a-z_]+…?)`/g)].map(([, code]) => code);

/** `invalid_…` stands for every code that begins so. */
const standsFor = (named, code) => (named.endsWith('…') ? code.startsWith(named.slice(0, -1)) : named === code);

test('the manual names every error code', () => {
  const named = quoted(PAGE);
  expect(CODES.filter((code) => !named.some((name) => standsFor(name, code)))).toEqual([]);
});

test("the manual's tables name no code that does not exist", () => {
  const [causes, others] = PAGE.split('## Error codes')[1].split('The other codes');
  const column = (table, index) => table.split('\n').flatMap((row) => quoted(row.split('|')[index] ?? ''));
  const named = [...column(causes, 1), ...column(others, 2)];
  expect(named).toContain('outcome_unknown');
  expect(named).toContain('claim_held');
  expect(named.filter((name) => !CODES.some((code) => standsFor(name, code)))).toEqual([]);
});

test('a stored code that is not in the table has no kind, and excuses no failure', () => {
  expect(wasStopped(kindOfStored('interrupted'))).toBe(true);
  for (const code of ['from_another_release', 'constructor', undefined]) {
    expect(kindOfStored(code)).toBeUndefined();
    expect(wasStopped(kindOfStored(code))).toBe(false);
  }
});
