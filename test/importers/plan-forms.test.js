// What spec-kit, Kiro, ralphex and Ralph mean by their plans.
import { describe, expect, test } from 'vitest';
import { readMarkdown } from '../../src/importers/sources/markdown/read.ts';
import { readRalph } from '../../src/importers/sources/ralph.ts';
import { imported } from './support.js';

const read = (text) => readMarkdown({ path: 'tasks.md', text });
const goalOf = (text) => imported(read(text), 'Markdown');
/** The steps that a Todo's body lists. */
const stepsIn = ({ body }) => [...body.matchAll(/^- \[.\] (\S+)/gm)].map(([, name]) => name);

describe('a numbered list', () => {
  const KIRO = `
- [ ] 1. Schema
  - _Requirements: 1.1_
- [ ] 2. Search
  - _Requirements: 2.1_
  - [ ] 2.1 Index
    - Use trigrams
  - [ ]* 2.2 Write property test for the index
  - [-] 2.3 Rank
- [ ] 3. Checkpoint - Ensure all tests pass
  - Ask if in doubt
- [ ]* 4. Polish
  - [ ] 4.1 Colours
- [ ] 5. Docs`;

  test.each([
    ['indented', KIRO],
    ['not indented', KIRO.replace(/^ {2}- \[/gm, '- [')],
    ['as Prettier saves it', KIRO.replaceAll(']*', ']\\*')],
  ])('runs in order, with no turn for parents, checkpoints and optional items: %s', (_, text) => {
    const goal = goalOf(text);
    expect(goal.each('depends_on')).toEqual({
      '1-schema': [],
      '2-1-index': ['1-schema'],
      '2-3-rank': ['2-1-index'],
      '5-docs': ['2-3-rank'],
    });
    expect(goal.result.heldGate).toBeUndefined();
    expect(goal.todos['2-1-index'].body).toMatch(/^It is a part of: 2\. Search\n\n- Use trigrams/);
    expect(goal.todos['2-3-rank'].body).toContain('- [ ] 3. Checkpoint - Ensure all tests pass\n  - Ask if in doubt');
    expect(goal.found('optional')).toEqual(['2.2 Write property test for the index', '4. Polish', '4.1 Colours']);
  });

  test('the numbers may be those of the list, and checkboxes without one are details', () => {
    const goal = goalOf('1. [ ] a\n   - [x] b\n   - [ ] c\n2. [ ] d');
    expect(goal.each('depends_on')).toEqual({ a: [], d: ['a'] });
    expect(goal.todos.a.body).toContain('- [x] b\n- [ ] c');
  });

  test.each([
    ['- [ ] 1. Parser\n  - Read numbers\n- [ ] 1.1 Hex', ['1.1']],
    ['- [ ] 1. Parser\n  - [ ] 1.1 Write unit tests for it', ['1.1']],
    ['- [ ] 1. Parser\n  - [ ]* 1.1 Write unit tests for it', []],
  ])("a parent's own work is not lost in %j", (text, parts) => {
    const todos = Object.values(goalOf(text).todos);
    expect(todos).toMatchObject([{ title: '1. Parser', state: 'ready' }]);
    expect(stepsIn(todos[0])).toEqual(parts);
  });

  test('a task that ends in "Checkpoint" takes a turn only if it has more to do than to check', () => {
    const plan = (details) => `- [ ] 1. a\n- [ ] 2. Storage Layer Checkpoint\n  - Ensure it works\n${details}`;
    const counts = ['  - Verify the index', '  - Write it to disk'].map(
      (each) => Object.keys(goalOf(plan(each)).todos).length,
    );
    expect(counts).toEqual([1, 2]);
  });

  test('tests need to be seen to fail only while their code is open', () => {
    const plan = (mark) => `- [ ] 1. Write failing tests for the index\n- [${mark}] 2. Implement the index`;
    const asks = [' ', 'x'].map((mark) => Object.values(goalOf(plan(mark)).todos)[0].body.includes('see them fail'));
    expect(asks).toEqual([true, false]);
  });

  test('an empty box on a parent or a checkpoint does not reopen finished work', () => {
    const goal = goalOf('- [ ] 1. a\n  - Details\n  - [x] 1.1 b\n- [ ] 2. Checkpoint');
    expect(goal.each('state')).toEqual({ '1-a': 'done' });
  });

  test('a task that is put in or taken out is told from those that it renumbers', () => {
    const plan = (titles) => read([...titles].map((title, n) => `- [ ] T00${n + 1} ${title}`).join('\n'));
    const titles = (goal) => Object.values(goal.each('title')).sort();
    const goal = () => imported(plan('abc'), 'Markdown');
    expect(titles(goal().import(plan('axbc')).import(plan('axbc')))).toEqual([...'abcx']);
    expect(titles(goal().import(plan('ac')))).toEqual([...'abc']);
    // One task is reworded, and then another plan with the same ids comes in and grows.
    expect(titles(goal().import(plan('axc')))).toEqual([...'abc']);
    expect(titles(goal().import(plan('xy')).import(plan('xyz')))).toEqual([...'abcxyz']);
  });

  test('an optional item comes in once its star is gone', () => {
    const goal = goalOf('- [ ] 1. a\n- [ ]* 2. b').import(read('- [ ] 1. a\n- [ ] 2. b'));
    expect(goal.each('depends_on')).toEqual({ '1-a': [], '2-b': ['1-a'] });
  });

  test.each([
    ['(Optional) Cache', 0],
    ['2. Optional: cache', 0],
    ['Cache (OPTIONAL)', 0],
    ['Add a benchmark (optional)', 0],
    ['6.3 Add a password toggle (optional).', 0],
    ['T090 [P] Create HTML pages (optional) in src/pages/ for the login', 0],
    ['Add a phone field (optional)', 1],
    ['Add the Area AuthInput (optional)', 1],
    ['Store the name, the phone (optional) and the city', 1],
    ['Optional chaining in the parser', 1],
    ['*Cache* it', 1],
    ['1. Testing\n  - [ ]* 1.1 Try the cache', 0],
  ])('%j makes %i Todos', (title, count) => {
    expect(read(`- [ ] ${title}`).items).toHaveLength(count);
  });
});

describe('task headings', () => {
  const RALPHEX = `# Search
## Overview
Trigrams keep it small.
## Validation Commands
- \`make test\`
### Task 1: Index
- [x] Build
### Task 2: Rank
**Files:** rank.go
- [x] Score
#### Tests
- [ ] Write the failing test
### Task 2.5: Show
- [ ] List
- [ ] Page
### Task 3: Later
## Success criteria
- [ ] Finds typos
## Post-Completion
- [ ] Tell the team`;

  test('each is one Todo, in order, with the design and the commands of the plan', () => {
    const goal = goalOf(RALPHEX);
    expect(Object.values(goal.todos)).toMatchObject([
      { id: 'task-1', title: 'Index', state: 'done' },
      { id: 'task-2', title: 'Rank', state: 'ready' },
      { id: 'task-2-5', title: 'Show', depends_on: ['task-2'] },
    ]);
    expect(goal.todos['task-2'].body).toMatch(/rank\.go.*Score.*failing test.*make test.*Trigrams keep it small/s);
    expect(goal.todos['task-2-5'].body).toContain('- [ ] Finds typos');
    expect(goal.found('not_work')).toEqual([
      '1 checkbox line outside the tasks under "Post-Completion"',
      'a task with no checkbox under "Task 3: Later"',
    ]);
  });

  test('a task that is renumbered is known again', () => {
    const goal = goalOf('### Task 1: a\n- [ ] x').import(read('### Task 1: b\n- [ ] y\n### Task 2: a\n- [ ] x'));
    expect(Object.values(goal.each('title'))).toEqual(['a', 'b']);
  });

  test.each([
    ['### 1. a\n- [ ] x\n- [ ] y\n### 2. b\n- [ ] z', ['a', 'b']],
    ['## Iteration 1 - a\n### Step 1: x\n- [ ] x\n### Step 2: y\n- [ ] y', ['a']],
    ['## 1. a\n- [ ] 1.1 x\n- [ ] 1.2 y', ['1.1 x', '1.2 y']],
    ['## 1. a\n- [ ] x\n## Bugs\n- [ ] y\n- [ ] z', ['x', 'y', 'z']],
  ])('%j has the Todos %j', (text, titles) => {
    expect(read(text).items.map(({ title }) => title)).toEqual(titles);
  });
});

describe('tests that must fail first', () => {
  const story = (note, second = '- [ ] T004 [US1] Route') => `
## Phase 1: Setup
- [ ] T001 Folders
## Phase 2: Login
### Tests for User Story 1 (OPTIONAL - only if tests requested)
${note}
- [ ] T002 [P] [US1] Contract test for the route
### Implementation for User Story 1
- [ ] T003 [P] [US1] Model
${second}
- [ ] T005 [US1] Page
## Phase 3: Polish
- [ ] T006 Docs (depends on T003)`;

  test.each(['> Write these FIRST, and ensure they FAIL', ''])('land with the code of their story: %j', (note) => {
    const goal = goalOf(story(note));
    expect(goal.each('depends_on')).toEqual({ t001: [], t002: ['t001'], t006: ['t002'] });
    expect(goal.todos.t002.title).toBe('Login');
    expect(stepsIn(goal.todos.t002)).toEqual(['T002', 'T003', 'T004', 'T005']);
    expect(goal.found('joined')).toHaveLength(1);
  });

  test('the Todo ends where the plan runs the tests', () => {
    const { todos } = goalOf(story('', '- [ ] T004 Run the route tests'));
    expect([stepsIn(todos.t002), todos.t005.depends_on]).toEqual([['T002', 'T003', 'T004'], ['t002']]);
  });

  test('ticking the tests makes no second Todo, and leaves the code to be done', () => {
    const ticked = story('').replace('[ ] T002', '[x] T002');
    expect(goalOf(story('')).import(read(ticked)).result).toMatchObject({ read: 3, existing: 3 });
    expect(goalOf(ticked).todos.t002).toMatchObject({ status: 'open', body: expect.stringContaining('- [x] T002') });
  });

  test('a phase of tests lands with the phases of implementation', () => {
    const phases = ['Tests First (TDD)', 'Services', 'Command Implementation', 'Polish'];
    const { todos } = goalOf(phases.map((name, n) => `## Phase ${n}: ${name}\n- [ ] T00${n} a`).join('\n'));
    expect([Object.keys(todos), stepsIn(todos.t000)]).toEqual([
      ['t000', 't003'],
      ['T000', 'T001', 'T002'],
    ]);
  });

  test('the test of a Kiro bugfix lands with every fix that it is for', () => {
    const { todos } = goalOf(`
- [ ] 1. Write a test for both bugs
  - It MUST FAIL for now
- [ ] 2. Write preservation tests
- [ ] 3. Fix the rounding
  - [ ] 3.1 Round half up
  - [ ] 3.2 Verify the first test now passes
- [ ] 4. Fix the sign
  - [ ] 4.1 Keep the minus
  - [ ] 4.2 Verify the second test now passes
- [ ] 5. Docs`);
    expect(Object.values(todos).map(stepsIn)).toEqual([['1.', '2.', '3.1', '3.2', '4.1', '4.2'], []]);
  });

  test.each([
    ['1. [ ] Add a failing test for hex\n2. [ ] Read hex\n3. [ ] Docs', ['Read hex', 'Docs']],
    ['### Task 1: Write failing tests\n- [ ] x\n### Task 2: Read hex\n- [ ] y', ['Read hex']],
    ['- [ ] T1 Add tests in test_hex.py\n- [ ] T2 Write hex.py\n- [ ] T3 Docs', ['Write hex.py', 'Docs']],
    ['- [ ] T1 a.go\n- [ ] T2 Add tests in a_test.go\n- [ ] T3 a.go', ['a.go', 'Add tests in a_test.go', 'a.go']],
    ['1. [ ] Fix the failing tests\n2. [ ] Docs', ['Fix the failing tests', 'Docs']],
    ['1. [ ] Add tests\n   - Verify it fails with 401\n2. [ ] Docs', ['Add tests', 'Docs']],
  ])('%j has the Todos %j', (text, titles) => {
    expect(read(text).items.map(({ title }) => title)).toEqual(titles);
  });

  test('tests that come after their code wait for it, though both are marked as parallel', () => {
    const goal = goalOf('- [ ] T001 [P] Store\n- [ ] T002 [P] Write unit tests for the store\n- [ ] T003 [P] Page');
    expect(goal.each('depends_on')).toEqual({ t001: [], t002: ['t001'], t003: [] });
  });
});

describe('a Ralph prd.json', () => {
  const prd = (...stories) =>
    readRalph('prd.json', {
      branchName: 'ralph/search',
      userStories: stories.map((story) => ({ title: 'A story', passes: false, ...story })),
    });

  test('the open stories run one at a time, by priority', () => {
    const tracker = prd(
      { id: 'US-1', priority: 10 },
      { id: 'US-2', priority: '2', description: 'As a user', acceptanceCriteria: ['Fast'], notes: 'See the log' },
      { id: 'US-3', priority: 3, passes: true },
      { id: 'US-4' },
      { id: 'US-5', priority: 10, passes: 'blocked' },
      { id: 'US-6', title: '' },
    );
    expect(tracker).toMatchObject({ name: 'search', objective: 'Finish the stories of search in prd.json.' });
    const goal = imported(tracker, 'Ralph');
    expect(Object.values(goal.todos)).toMatchObject([
      {
        id: 'us-2',
        state: 'ready',
        body: expect.stringMatching(/As a user.*- Fast/s),
        notes: [{ text: 'See the log' }],
      },
      { id: 'us-3', state: 'done' },
      { id: 'us-1', depends_on: ['us-2'] },
      { id: 'us-5', depends_on: ['us-1'], labels: ['held'] },
      { id: 'us-4', depends_on: ['us-5'] },
    ]);
    expect(goal.found('unreadable')).toEqual(['the story has no title']);
  });

  test('what a story depends on comes before it, whatever the priorities', () => {
    const goal = imported(prd({ id: 'a', priority: 1, dependsOn: ['b'] }, { id: 'b', priority: 2 }), 'Ralph');
    expect(goal.each('depends_on')).toEqual({ a: ['b'], b: [] });
  });
});
