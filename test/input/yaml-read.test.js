import { describe, expect, test } from 'vitest';
import { TypedFile } from '../../src/app/input/typed-file.ts';
import { readYaml } from '../../src/app/input/yaml-text.ts';
import { invalid } from '../../src/core/errors.ts';
import planFormat from '../../src/generated/plan.ts';
import { compareRuns } from '../../src/reports/run-files.ts';
import { world } from '../support/world.js';

const plan = (text) => new TypedFile(planFormat, 'plan.yaml', text, 'invalid_plan');
const read = (text) => readYaml(text).documents.map(({ value }) => value);

function refusal(action) {
  try {
    action();
  } catch (error) {
    return error.toJSON();
  }
  return expect.fail('It was accepted.');
}

describe('YAML that people type', () => {
  test('scalars are the text that was typed, also under a %YAML 1.1 directive', () => {
    const text = 'a: [012, 1e3, 1.10, no, true, 2030-01-31, "", ~, null]';
    const expected = [{ a: ['012', '1e3', '1.10', 'no', 'true', '2030-01-31', '', null, null] }];
    expect([read(text), read(`%YAML 1.1\n---\n${text}`)]).toEqual([expected, expected]);
  });

  test('a merge key gives way to the keys beside it, and to earlier merges', () => {
    const text = 'a: &a { x: a, y: a }\nb: &b { y: b, z: b }\nc: { x: c, <<: [*a, *b] }\nd: { <<: *a, x: d, "<<": e }';
    const [{ c, d }] = read(text);
    expect([c, d]).toEqual([
      { x: 'c', y: 'a', z: 'b' },
      { x: 'd', y: 'a', '<<': 'e' },
    ]);
  });

  test('a key named __proto__ is a field like any other', () => {
    expect(Object.keys(read('__proto__: { a: b }')[0])).toEqual(['__proto__']);
  });

  test('a block of text may hold a code fence, and be followed by a stray tab', () => {
    expect(read('body: |\n  ```sh\n  x\n  ```\n\t')).toEqual([{ body: '```sh\nx\n```\n' }]);
  });

  const head = 'todos:\n  - { id: a, title: A }\n';
  const merges = Array.from({ length: 8 }, (_, n) => `m${n + 1}: &m${n + 1} { <<: [${Array(9).fill(`*m${n}`)}] }\n`);
  test.each([
    ['an unknown field', `${head}  - { id: b, titel: B }\n`, 3, 14, /unknown field "titel"/],
    ['a bad value after an empty entry', `${head}  -\n  - ID: b\n    Priority: 9\n`, 5, 5, /priority must be <= 4/],
    ['a repeated key', `${head}  - { id: b, id: c }\n`, 3, 14, /duplicated key "id"/],
    ['a colon in plain text', `${head}  - title: Fix: it\n`, 3, 12, /broken YAML/],
    ['text that starts with !', `${head}  - title: !urgent fix\n`, 3, 12, /starts with "!" in quotes/],
    ['text that starts with *', `${head}  - title: *urgent*\n`, 3, 12, /starts with "\*" in quotes/],
    ['text in double braces', `${head}  - title: {{ name }}\n`, 3, 13, /a key must be text/],
    ['a merge of text', `${head}  - <<: x\n`, 3, 5, /merge only mappings/],
    ['a control character', `${head}  - title: a\0\n`, 3, 13, /control character/],
    ['a Markdown fence', `\`\`\`yaml\n${head}\`\`\`\n`, 1, 1, /Markdown code fence/],
    ['a Markdown fence after prose', `Here is the plan:\n\n\`\`\`\n${head}\`\`\`\nEnjoy.`, 3, 1, /Markdown code fence/],
    ['a no-break space', `${head}  - id:\u00a0b\n    title: B\n`, 3, 1, /no-break space/],
    ['deep nesting', `todos: ${'['.repeat(5000)}`, 1, 27, /depth limit of 20/],
    ['an alias inside its own anchor', 'todos: &a [*a]', 1, 11, /depth limit of 20/],
    ['too many aliases', `a: &a x\nb: [${'*a,'.repeat(10_001)}]`, 2, 30_005, /limit of 10000 aliases/],
    ['merges that multiply', `m0: &m0 { a: b }\n${merges.join('')}`, 1, 1, /aliases written out/],
    ['long text many times', `a: &a ${'x'.repeat(40_000)}\nb: [${'*a,'.repeat(1000)}]`, 1, 1, /aliases written out/],
    ['errors without separators', `a: ${'"x" '.repeat(500)}`, 1, 8, /broken YAML/],
  ])('%s is refused with its line and column', (_, text, line, column, cause) => {
    for (const saved of [text, `\ufeff${text.replaceAll('\n', '\r\n')}`, text.replaceAll('\n', '\r')]) {
      const error = refusal(() => plan(saved));
      expect(error).toMatchObject({ code: 'invalid_plan', file: 'plan.yaml', line, column });
      expect(error.message).toMatch(new RegExp(`^plan.yaml:${line}:${column}: .*${cause.source}`));
    }
  });

  test('a later error is placed at its path, or at the nearest thing above it', () => {
    const file = plan(`${head}  - { id: b, Depends-On: [a, zz] }\n`);
    const at = (...path) => file.locate(invalid('x', 'No.'), path).message;
    expect([at('todos', '1', 'depends_on', '1'), at('todos', '1', 'title')]).toEqual([
      'plan.yaml:3:30: No.',
      'plan.yaml:3:5: No.',
    ]);
  });
});

describe('run files', () => {
  const compare = (text) => compareRuns({ cwd: world().home.write({ runs: text }).dir }, { files: ['runs'] });

  test('a fault has its line and column', () => {
    const text = 'approach: loopx\n---\n-\n- run:\n    approach: loopx\n    measures: { cost_usd: -1 }\n';
    expect(refusal(() => compare(text))).toMatchObject({
      line: 6,
      column: 17,
      message: expect.stringMatching(/^runs:6:17: in run 2, measures.cost_usd/),
    });
  });

  test('the report of a Goal is read however many Todos it lists', () => {
    const report = { todos: Array(250_000).fill({ id: 'a' }), run: { approach: 'loopx' } };
    expect(compare(JSON.stringify(report)).runs).toBe(1);
  });
});
