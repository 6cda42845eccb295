// The first release refuses any field or choice that it does not know, so each new one must be marked as format 2.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { formatNeeded } from '../../src/core/format.ts';
import { FORMATS } from '../../src/store/records.ts';
import released from './format-1-schemas.json' with { type: 'json' };

const NAMES = Object.keys(released).filter((name) => name !== 'common');
const current = (name) => JSON.parse(readFileSync(`schemas/${name}.schema.json`, 'utf8'));

/** What a schema accepts in format 1: references are followed, and prose and everything that is marked is left out. */
function inFormat1(schema, definitions) {
  if (typeof schema !== 'object') return schema;
  const { $ref, description, title, $schema, tsType, 'x-format-values': added = [], ...rules } = schema;
  const inner = (child) => inFormat1(child, definitions);
  if (rules.enum) rules.enum = rules.enum.filter((value) => !added.includes(value)).sort();
  if (rules.properties) {
    const old = Object.entries(rules.properties).filter(([, property]) => !property['x-format']);
    rules.properties = Object.fromEntries(old.map(([key, property]) => [key, inner(property)]));
  }
  for (const key of ['items', 'additionalProperties', 'propertyNames'])
    if (key in rules) rules[key] = inner(rules[key]);
  return { ...($ref && inner(definitions[$ref.split('/').pop()])), ...rules };
}

test.each(NAMES)('without what is marked as format 2, the schema of a %s is the released one', (name) => {
  expect(inFormat1(current(name), current('common').definitions)).toEqual(
    inFormat1(released[name], released.common.definitions),
  );
});

test('a receipt is the same in every format, since it is written after the format has been chosen', () => {
  expect(FORMATS.receipts.additions).toBeUndefined();
});

test.each([
  [{ id: 'a', list: [], inner: { kind: 'old' }, map: { x: { old: 1 } } }, 1],
  [{ added: false }, 2],
  [{ added: undefined }, 1],
  [{ list: ['x'] }, 2],
  [{ inner: { kind: 'new' } }, 2],
  [{ inner: [{ kind: 'old' }, { kind: 'new' }] }, 2],
  [{ map: { x: { added: 0 } } }, 2],
])('%j needs format %i', (record, format) => {
  const added = { since: 2 };
  const inner = { fields: { kind: { values: ['new'] } } };
  const fields = { added, list: added, inner, map: { fields: { '*': { fields: { added } } } } };
  expect(formatNeeded(record, { fields })).toBe(format);
});
