import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { retire } from '../../src/core/todo/retire.ts';
import { readMarkdown } from '../../src/importers/sources/markdown/read.ts';
import { imported } from './support.js';

const read = (...lines) => readMarkdown({ path: 'TODO.md', text: lines.join('\n') });
const titles = (...lines) => read(...lines).items.map(({ title }) => title);
const goalOf = (...lines) => imported(read(...lines), 'Markdown');

describe('a checklist', () => {
  test('a checkbox has its wrapped text as its title, and what is indented under it as its body', () => {
    const goal = goalOf(
      '# Ship',
      '## Parser',
      'Some prose.',
      '- [ ] Read',
      '  numbers',
      '  - In hex',
      '    - Too',
      '',
      '  ```',
      '  - [ ] x',
      '  ```',
    );
    expect(Object.values(goal.todos)).toMatchObject([
      {
        id: 'read-numbers',
        title: 'Read numbers',
        labels: ['Parser'],
        body: '- In hex\n  - Too\n\n```\n- [ ] x\n```\n\n## From Markdown\n\n- status: unchecked\n- section: Parser',
      },
    ]);
    expect(goal.result.findings).toEqual([
      { kind: 'not_work', where: 'TODO.md:3', message: '1 line with no checkbox under "Parser"' },
    ]);
  });

  test.each(['  ', '    ', '\t', ' '.repeat(8), '\u00a0\u00a0'])(
    'a parent is finished with the last of the children indented by %j',
    (step) => {
      const goal = goalOf(
        '- [ ] a',
        `${step}- [ ] b`,
        `${step}${step}- [ ] c`,
        `${step}- [ ] d`,
        '- [ ] e',
        ' - [ ] f',
      );
      expect(goal.each('depends_on')).toEqual({ c: [], d: ['c'], e: [], f: [] });
      expect(goal.todos.c.body).toContain('It is a part of: a > b\n\nThen, in the same turn:\n- [ ] b\n');
      expect(goal.todos.d.body).toContain('Then, in the same turn:\n- [ ] a\n');
    },
  );

  test.each([
    ['* [ ] a', 'open'],
    ['12) [] a', 'open'],
    ['-[ ]a', 'open'],
    ['\x1b[32m- [ ] a\x1b[0m', 'open'],
    ['> + [ ] a', 'open'],
    ['### [ ] a', 'open'],
    ['1. [X] a', 'done'],
    ['- [x ] a', 'done'],
    ['- [✔️] a', 'done'],
    ['- [ ] ~~a~~', 'dropped'],
    ['- [skipped] T001 a', 'dropped'],
    ['- [~] a', 'held'],
    ['- [x](https://example.com)', undefined],
    ['- [P] marks parallel work', undefined],
    ['- [1] A footnote', undefined],
  ])('%j is %s', (line, status) => {
    expect(read(line).items[0]?.status).toBe(status);
  });

  test('checkboxes in front matter, code fences and comments are not work', () => {
    const hidden = [
      '---',
      'steps: |',
      '  - [ ] no',
      '---',
      '````md',
      '```',
      '- [ ] no',
      '```',
      '````',
      '~~~',
      '<!--',
      '~~~',
    ];
    const comments = [
      '<!-- - [ ] no -->',
      '- [ ] Keep `<!--` as it is <!-- no --> here',
      '<!--',
      '```',
      '- [ ] no',
      '-->',
    ];
    expect(titles(...hidden, ...comments, '- [ ] Last')).toEqual(['Keep `<!--` as it is  here', 'Last']);
    expect(titles('---', '- [ ] Between rules', '---')).toEqual(['Between rules']);
  });

  test.each([
    [['- [ ] a', '- [ ]'], 'the checkbox has no text'],
    [['- [ ] a', '```', '- [ ] b'], 'a code fence starts here and never ends'],
    [['- [ ] a', '<!--', '- [ ] b'], 'a comment starts here and never ends'],
    [['```markdown', '- [ ] a', '```'], 'inside a code fence'],
    [['```markdown', '- [ ] a', '```sh', 'make', '```', '- [ ] b'], 'inside a code fence'],
  ])('in %j, the second line is named as unreadable', (lines, message) => {
    expect(read(...lines).findings[0]).toEqual({
      kind: 'unreadable',
      where: 'TODO.md:2',
      message: expect.stringContaining(message),
    });
  });

  test.each([
    [['# Tasks: Login', '- [ ] a'], 'Login'],
    [['Faster builds', '=====', '- [ ] a'], 'Faster builds'],
    [['# Tasks: 設定', '- [ ] a'], '設定'],
    [['# 📝 To-do list', '- [ ] a'], undefined],
    [['# TODO', '- [ ] a'], undefined],
    [['# Pages', '- [ ] a', '# Features'], undefined],
    [['- [ ] a', '# Notes'], undefined],
  ])('the objective of %j is %j', (lines, objective) => {
    expect(read(...lines).objective).toBe(objective);
  });

  test('importing again adds only what is new, though checkboxes move and titles repeat', () => {
    const goal = goalOf('## A', '- [ ] Write tests', '- [ ] Move me', '- [ ] Twice', '- [ ] Twice');
    goal.import(
      read(
        '## B',
        '- [ ] Write tests',
        '## A',
        '- [ ] Write tests',
        '- [ ] Twice',
        '- [ ] Twice',
        '## Done',
        '- [x] Move me',
      ),
    );
    expect(goal.each('source')).toEqual({
      'write-tests': 'A > Write tests',
      'move-me': 'A > Move me',
      twice: 'A > Twice',
      'twice-dup2': 'A > Twice (2)',
      'write-tests-dup2': 'B > Write tests',
    });
  });

  test('new work is not mistaken for finished work with the same title', () => {
    const goal = goalOf('## A', '- [x] Write tests').import(read('## B', '- [ ] Write tests'));
    expect(goal.each('state')).toEqual({ 'write-tests': 'done', 'write-tests-dup2': 'ready' });
  });

  test('a list that is nested without end is refused', () => {
    const lines = Array.from({ length: 60 }, (_, depth) => `${'  '.repeat(depth)}- [ ] a`);
    expect(() => read(...lines)).toThrow('TODO.md:52: the tasks are nested more than 50 deep');
  });

  test('no part of a credential reaches an id or a source', () => {
    const { todos } = goalOf(`- [ ] Replace the old key ghp_${'z'.repeat(36)}`);
    expect(JSON.stringify(todos)).not.toContain('zzz');
    expect(Object.keys(todos)).toEqual(['replace-the-old-key-redacted']);
  });
});

describe('a spec-kit tasks.md', () => {
  test('each task waits for the step before it, and [P] tasks under one heading are one step', () => {
    const goal = goalOf(
      '## Phase 1: Setup',
      '- [ ] T001 Create',
      '- [ ] T002 [P] Lint',
      '- [ ] **T003** [P] Format',
      '## Phase 2: Login',
      '### Data',
      '- [ ] T004 [P] [US1] Table',
      '### Code',
      '- [ ] T005 [P] [US1] Model',
      '- [ ] T005a: Service',
      '  - [ ] Part',
      '## Validation',
      '- [ ] All contracts have tests',
    );
    expect(goal.each('depends_on')).toEqual({
      t001: [],
      t002: ['t001'],
      t003: ['t001'],
      t004: ['t002', 't003'],
      t005: ['t004'],
      t005a: ['t005'],
    });
    expect(goal.todos.t005a.body).toContain('- [ ] Part');
    expect(goal.todos.t004).toMatchObject({
      source: 'T004',
      title: 'Table',
      labels: ['Phase 2: Login', 'US1', 'parallel'],
    });
    expect(goal.found('not_work')).toEqual(['1 checkbox line with no task id under "Validation"']);
  });

  test('a finished task does not let the tasks after it overtake those before it', () => {
    expect(goalOf('- [ ] T001 a', '- [x] T002 b', '- [ ] T003 c').todos.t003.depends_on).toEqual(['t001']);
  });

  test('dependencies that a task names hold within a parallel step', () => {
    const first = [1, 2, 3, 4].map((number) => `- [ ] T00${number} [P] a`);
    const goal = goalOf(
      ...first,
      '- [ ] T005 [P] b (depends\u00a0on T001-T003 and T099)',
      '- [ ] T006 [P] c',
      '  - **Dependencies**: T002, T004',
    );
    expect(goal.each('depends_on')).toMatchObject({ t005: ['t001', 't002', 't003'], t006: ['t002', 't004'] });
    expect(goal.found('dangling_link')).toEqual(['"T005" depends on "T099", which is not in the tracker']);
  });

  test('an id that is used twice keeps its place in the order', () => {
    const goal = goalOf('- [ ] T001 a', '- [ ] T001 b', '- [ ] T002 c');
    expect(goal.each('depends_on')).toEqual({ t001: [], 't001-2': ['t001'], t002: ['t001-2'] });
    expect(goal.found('duplicate_id')).toHaveLength(1);
  });

  test('a file that needs too many links is refused', () => {
    const phase = (from) => Array.from({ length: 450 }, (_, index) => `- [ ] T${from + index} [P] a`);
    expect(() => read(...phase(1000), '## Next', ...phase(2000))).toThrow('more than 200000 links');
  });
});

test('any checklist imports once, and can be worked to its end', () => {
  const checkbox = fc
    .tuple(
      fc.constantFrom('', '', '  ', '    '),
      fc.constantFrom(' ', ' ', 'x'),
      fc.constantFrom('', 'T001 ', 'T002 [P] ', 'T003 [P] ', 'T004 ', '1. ', '1.1 ', '2. '),
      fc.constantFrom(
        'a',
        'A',
        '名',
        'b (depends on T003)',
        'c (depends on T001-T004)',
        'Write failing tests',
        'Run the tests',
        'Checkpoint',
        '(Optional) d',
      ),
    )
    .map(([indent, mark, id, text]) => `${indent}- [${mark}] ${id}${text}`);
  const line = fc.oneof(
    { arbitrary: checkbox, weight: 5 },
    fc.constantFrom('## Phase 1', '### Tests', '### Task 1: e', '', 'Prose'),
  );
  const property = fc.property(fc.array(line, { maxLength: 20, size: 'max' }), (lines) => {
    const goal = goalOf(...lines);
    expect(goal.import(read(...lines)).result.existing).toBe(goal.result.read);
    while (goal.g.todos.size > 0) {
      const ready = Object.values(goal.todos).filter(({ state }) => state === 'ready');
      expect(ready).not.toEqual([]);
      for (const { id } of ready) retire(goal.tx, goal.g, goal.g.todos.get(id), 'done');
    }
  });
  fc.assert(property, { seed: 7, numRuns: 200 });
});
