import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { withYamlValues } from '../../src/app/input/yaml-edit.ts';
import { readYaml } from '../../src/app/input/yaml-text.ts';
import { soakTest } from '../support/soak.js';

const RUN = [['checks', 'test', 'run'], 'npm test'];
const NEW = 'checks:\n  test:\n    run: npm test\n';
const read = (text) => readYaml(text).documents[0].value;

test('an empty text gives a new document', () => {
  expect(withYamlValues('', [RUN, [['agent'], { run: 'x', args: ['no', '012'] }]])).toBe(
    `${NEW}agent:\n  run: x\n  args:\n    - "no"\n    - "012"\n`,
  );
});

test('comments, order, spelling, indentation and line endings stay', () => {
  const lines = (run) => [
    '# Our settings',
    'state: { branch: 012 } # not a number',
    '',
    'Checks:',
    '    # The slow one',
    '    TEST:',
    `        run: ${run} # all of them`,
    "        timeout: '5m'",
    '    lint:',
    '        run: |',
    '            one',
    '            two',
  ];
  for (const [mark, ending] of [
    ['', '\n'],
    ['\ufeff', '\r\n'],
  ]) {
    const saved = (all) => mark + all.join(ending) + ending;
    expect(withYamlValues(saved(lines('make')), [RUN, [['setup'], 'npm ci']])).toBe(
      saved([...lines('npm test'), 'setup: npm ci']),
    );
  }
});

test.each([
  ['# Nothing yet\n', `# Nothing yet\n\n${NEW}`],
  ['checks:\n', NEW],
  ['checks: {}\n', NEW],
  ['{}\n', NEW],
  ['checks: # later\n', 'checks:\n  # later\n  test:\n    run: npm test\n'],
  ['checks: { lint: { run: x } }\n', 'checks: { lint: { run: x }, test: { run: npm test } }\n'],
  ['a:\n- b\nc: [d]\n', `a:\n- b\nc: [d]\n${NEW}`],
])('%j gets the new value', (text, expected) => {
  expect(withYamlValues(text, [RUN])).toBe(expected);
});

test.each([
  'checks:\n  lint: &a { run: x, timeout: 5m }\n  test: *a\n',
  'checks:\n  test: &a { run: x, timeout: 5m }\n  lint: *a\n',
  'checks:\n  test: { run: &a x, timeout: 5m }\n  lint: { run: *a, timeout: 5m }\n',
  'checks:\n  test: &a { run: x, timeout: 5m }\n  lint: { <<: *a }\n',
  'checks:\n  <<: { test: &a { run: x, timeout: 5m } }\n  lint: *a\n',
  '---\nchecks:\n  test: { run: x, timeout: 5m }\n  lint: { run: x, timeout: 5m }\n---\n',
])('only the named value changes in %j', (text) => {
  expect(read(withYamlValues(text, [RUN]))).toEqual({
    checks: { test: { run: 'npm test', timeout: '5m' }, lint: { run: 'x', timeout: '5m' } },
  });
});

test.each([
  ['a: [', /^Line 1, column 5: broken YAML/],
  ['- a\n', /one mapping/],
  ['a: b\n---\nc: d\n', /one mapping/],
])('%j is refused', (text, message) => {
  expect(() => withYamlValues(text, [RUN])).toThrow(message);
});

test('a block of text that starts with a space keeps its meaning', () => {
  const text = 'checks:\n    lint:\n        run: |4\n              indented\n            not\n';
  expect(read(withYamlValues(text, [RUN])).checks.lint.run).toBe('  indented\nnot\n');
});

soakTest('any text reads back as it was given, to loopx and to other readers', () => {
  const piece = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 3 }),
    fc.constantFrom('\n', '\r', '---', ' ', '\t', ' #', ': ', ',', '}', '"', "'", '~', 'no', '012', '<<', '*a', '!'),
  );
  const text = fc.array(piece, { maxLength: 6 }).map((parts) => parts.join(''));
  const start = fc.constantFrom('', 'a: { z: z }\n', 'a:\r\n    b: old # note\r\n    z: z\r\n');
  const readsBack = (before, value) => {
    const edited = withYamlValues(before, [[['a', 'b'], value]]);
    expect([read(edited).a.b, parse(edited, { version: '1.1' }).a.b]).toEqual([value, value]);
  };
  fc.assert(fc.property(start, text, readsBack), { seed: 1, numRuns: 1000 });
});
