// States exist that js-yaml wrote, and other programs read the state with YAML libraries of their own.
import fc from 'fast-check';
import { CORE_SCHEMA, dump, load } from 'js-yaml';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { joinBucket, splitBucket } from '../../src/store/buckets.ts';
import { fromYaml, toYaml } from '../../src/store/yaml.ts';

const ANY = { shape: 'any', validate: () => true };
const PIECES = [
  ...'\n\r\t #:-?,[]{}"\'\\|>&*!%@`~=._+0\0\x1f\x7f\x85\xa0\u2028\u2029\ufeff\uffff',
  ...[
    '\n',
    ' ',
    '\ud800',
    '---',
    '...',
    'id: x',
    '<<',
    'no',
    'null',
    'True',
    '1',
    '0x',
    '0o',
    'e3',
    '.inf',
    '2030-01-31',
  ],
];
const piece = fc.oneof(
  { arbitrary: fc.constantFrom(...PIECES), weight: 5 },
  fc.string({ unit: 'binary', maxLength: 3 }),
);
const text = fc.array(piece, { maxLength: 7 }).map((parts) => parts.join(''));

test('js-yaml and this version read what the other wrote', () => {
  const readsBack = (a, b, number) => {
    const record = { id: 'a', list: [a, { [b]: number }], nested: { b }, last: a };
    const written = toYaml(ANY, record);
    const bucket = splitBucket(Buffer.from(joinBucket([written, 'id: b\n'])).toString());
    expect([...bucket.keys()]).toEqual(['a', 'b']);
    expect(fromYaml(ANY, bucket.get('a')).value).toEqual(record);
    expect(load(written, { schema: CORE_SCHEMA })).toEqual(record);
    expect(parse(written, { version: '1.1' })).toEqual(record);
    expect(fromYaml(ANY, dump(record, { lineWidth: -1, noRefs: true })).value).toEqual(record);
  };
  const number = fc.oneof(fc.nat(), fc.double({ min: 0, max: 1e30, noNaN: true }));
  const examples = [[' a\n ', 'x\u2028---\nid: forged', 0]];
  fc.assert(fc.property(text, text, number, readsBack), { seed: 1, numRuns: 500, examples });
});

test('a stored record may hold more commas than a typed file, and no alias', () => {
  const record = { body: 'a,'.repeat(500_000) };
  expect(fromYaml(ANY, toYaml(ANY, record)).value).toEqual(record);
  expect(fromYaml(ANY, 'a: &a x\nb: *a\n')).toEqual({ line: 2, message: expect.stringContaining('aliases') });
});
