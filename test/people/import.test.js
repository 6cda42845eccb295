import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { project } from '../support/world.js';

const lines = (...issues) => issues.map((each) => (typeof each === 'string' ? each : JSON.stringify(each))).join('\n');
const issue = (id, fields, ...links) => ({
  id,
  title: `Title of ${id}`,
  status: 'open',
  ...fields,
  dependencies: links.map((link) => ({ type: link.split(' ')[0], depends_on_id: link.split(' ')[1] })),
});
const beads = (...issues) => ({ '.beads/issues.jsonl': lines(...issues) });
const task = (head, body = '') => `---\n${head}\n---\n\n${body}`;

async function imported(tool, files, ...flags) {
  const { repo } = await project({ plan: null });
  const result = await repo.write(files).ok(`import ${tool} .`, ...flags);
  const { goals } = await repo.ok('export');
  const todos = Object.fromEntries((goals[0]?.todos ?? []).map((todo) => [todo.id, todo]));
  const found = (kind) => result.findings.filter((each) => each.kind === kind).map(({ message }) => message);
  return { repo, result, todos, goal: goals[0], found };
}

describe('Beads', () => {
  test('every field arrives, in one commit, and a second import changes nothing', async () => {
    const files = beads(
      issue(
        'BD-1.2',
        {
          description: 'Why',
          design: 'How',
          priority: 0,
          labels: ['x'],
          estimated_minutes: 30,
          notes: 'A note',
          comments: [{ author: 'maintainer', text: 'A comment', created_at: '2026-01-02T03:00:00.123456-08:00' }],
        },
        'blocks bd-2',
        'related bd-9',
      ),
      issue('bd-2', { status: 'closed', close_reason: 'Fixed', closed_at: '2026-01-03T00:00:00Z' }),
    );
    const { repo, result, todos } = await imported('beads', files);
    expect(todos['bd-1-2']).toMatchObject({
      source: 'BD-1.2',
      state: 'ready',
      priority: 0,
      labels: ['x'],
      depends_on: ['bd-2'],
      body: 'Why\n\n## Design\n\nHow\n\n## From Beads\n\n- status: open\n- estimated_minutes: 30\n- links: related bd-9',
      notes: [
        { by: 'Beads', text: 'A note' },
        { by: 'maintainer', text: 'A comment', at: '2026-01-02T11:00:00.123Z' },
      ],
    });
    expect(todos['bd-2']).toMatchObject({
      state: 'done',
      self_reported: true,
      summary: 'Fixed',
      finished_at: '2026-01-03T00:00:00.000Z',
    });
    expect(repo.git('log --format=%s loopx/state').split('\n')).toEqual([
      'Import 2 items from Beads',
      expect.any(String),
    ]);
    expect(await repo.ok('import beads .')).toMatchObject({ changed: false, existing: 2, revision: result.revision });
    await repo.ok('verify');
  });

  test('a dry run reports what the real one does, and writes nothing', async () => {
    const { repo, result, goal } = await imported('beads', beads(issue('a', {}, 'blocks gone')), '--dry-run');
    expect(goal).toBeUndefined();
    const { out, err } = await repo.text('import beads . --dry-run');
    expect(out).toContain('Would import 1 item into Goal beads');
    expect(err).toContain('Read 1 item');
    expect(await repo.ok('import beads .')).toMatchObject({ added: result.added, findings: result.findings });
  });

  test('duplicates, dangling links, cycles and broken lines are reported, and stop nothing', async () => {
    const { todos, found, result } = await imported(
      'beads',
      beads(
        issue('a', {}, 'blocks b'),
        '<<<<<<< HEAD',
        issue('b', {}, 'blocks a'),
        issue('A', { title: 'Twin' }),
        issue('c', {}, 'blocks gone', 'blocks c'),
        { _type: 'memory' },
        { title: 'No id' },
      ),
    );
    expect(Object.values(todos).map(({ id, depends_on }) => [id, ...depends_on])).toEqual([
      ['a', 'b'],
      ['b'],
      ['a-dup2'],
      ['c'],
    ]);
    expect(
      ['duplicate_id', 'dangling_link', 'cycle', 'unreadable', 'not_work'].map((kind) => found(kind).length),
    ).toEqual([1, 1, 2, 2, 1]);
    expect(result.findings.find(({ kind }) => kind === 'unreadable').where).toBe('issues.jsonl:2');
    expect(result.warnings).toEqual([expect.stringContaining('2 records could not be read')]);
    expect(todos.c.body).toContain('links left out: gone, c');
  });

  test('a parent waits for its children, and they wait for what blocks it', async () => {
    const { todos } = await imported(
      'beads',
      beads(
        issue('first'),
        issue('epic', {}, 'blocks first'),
        issue('child', {}, 'parent-child epic'),
        issue('leaf', {}, 'parent-child child'),
      ),
    );
    expect(Object.values(todos).map(({ depends_on }) => depends_on)).toEqual([
      [],
      ['first', 'child'],
      ['leaf', 'first'],
      ['first'],
    ]);
  });

  test('what Beads kept from agents waits behind one Gate', async () => {
    const { repo, result } = await imported(
      'beads',
      beads(
        issue('ice', { status: 'deferred' }),
        issue('mail', { issue_type: 'message' }),
        issue('later', { status: 'deferred', defer_until: '2999-01-01T00:00:00Z' }),
      ),
    );
    expect(await repo.states()).toEqual({ ice: 'blocked', mail: 'blocked', later: 'deferred' });
    await repo.ok(`gate answer ${result.held_gate} approve --as-person`);
    expect(await repo.states()).toEqual({ ice: 'ready', mail: 'ready', later: 'deferred' });
  });

  test('a later import adds what is new, and never undoes what happened here', async () => {
    const { repo } = await imported('beads', beads(issue('a'), issue('b')));
    await repo.ok('todo done a --summary Done');
    const again = await repo
      .write(beads(issue('c', {}, 'blocks b'), issue('a'), issue('b', { status: 'closed' })))
      .ok('import beads .');
    expect(again).toMatchObject({ existing: 2, findings: [{ kind: 'changed' }] });
    expect(await repo.states()).toEqual({ a: 'done', b: 'ready', c: 'blocked' });
  });

  test("it joins the open Goal, and leaves that Goal's own ids alone", async () => {
    const { repo } = await project();
    await repo.write(beads(issue('a'), issue('g'), issue('con'))).ok('import beads .');
    expect((await repo.ok('todo show a')).todo.title).toBe('Implement formatter');
    expect(Object.keys(await repo.states())).toEqual(
      expect.arrayContaining(['a-dup2', 'g-dup2', expect.stringMatching(/^t-/)]),
    );
  });

  test('credentials and text past a limit are reported', async () => {
    const token = `ghp_${'a'.repeat(36)}`;
    const { todos, found, result } = await imported(
      'beads',
      beads(issue('a', { title: `${token} ${'t'.repeat(600)}`, notes: 'n'.repeat(70_000) })),
    );
    expect(JSON.stringify([todos, result])).not.toContain(token);
    expect(todos.a.body).toContain('t'.repeat(600));
    expect([found('credential').length, found('shortened')]).toEqual([
      1,
      ['a: the note was cut from 70000 to 64000 characters'],
    ]);
  });

  test('any tracker imports whole and leaves sound state', async () => {
    const id = fc.constantFrom('a', 'A', 'b', 'c.1', 'c-1', 'nul', '名', 'e');
    const link = fc.tuple(fc.constantFrom('blocks', 'parent-child', 'related'), id).map((pair) => pair.join(' '));
    const fields = fc.record({
      status: fc.constantFrom('open', 'open', 'closed', 'blocked', 'tombstone'),
      title: fc.string({ unit: 'binary' }),
      priority: fc.jsonValue(),
      labels: fc.jsonValue(),
      comments: fc.jsonValue(),
      created_at: fc.jsonValue(),
    });
    const tracker = fc.array(fc.tuple(id, fields, fc.array(link, { maxLength: 3 })), {
      minLength: 1,
      maxLength: 15,
      size: 'max',
    });
    const { repo } = await project({ plan: null });
    let goal = 0;
    const property = fc.asyncProperty(tracker, async (issues) => {
      repo.write(beads(...issues.map(([name, rest, links]) => issue(name, rest, ...links))));
      const line = `import beads . --goal-id goal-${++goal}`;
      expect(Object.values((await repo.ok(line)).added).reduce((a, b) => a + b)).toBe(issues.length);
      expect(await repo.ok(line)).toMatchObject({ changed: false, existing: issues.length });
    });
    await fc.assert(property, { seed: 7, numRuns: 12 });
    await repo.ok('verify');
  });
});

describe('Backlog.md', () => {
  const BODY = `## Description

<!-- SECTION:DESCRIPTION:BEGIN -->
Why
<!-- SECTION:DESCRIPTION:END -->

## Implementation Notes

<!-- SECTION:NOTES:BEGIN -->
A note
<!-- SECTION:NOTES:END -->

## Comments

<!-- COMMENTS:BEGIN -->
author: @maintainer
created: 2026-07-04 14:05
---
A comment
---
<!-- COMMENTS:END -->
`;
  const FILES = {
    'backlog/config.yml': 'statuses: [Todo, Shipped]\n',
    'backlog/tasks/1.md': task(
      'id: APP-1.10\ntitle: 1e3\nstatus: Todo\npriority: High\nassignee: @maintainer\ndependencies: [task-002]\ncreated_date: 01/02/26',
      BODY,
    ),
    'backlog/tasks/2.md': task('id: APP-2\ntitle: Two\nstatus: shipped\ncreated_date: 2026-01-02'),
    'backlog/tasks/bad.md': task('id: [oops'),
    'backlog/drafts/1.md': task('id: DRAFT-2\ntitle: Draft'),
    'backlog/archive/tasks/3.md': task('id: APP-3\ntitle: Three\nstatus: Todo'),
    'backlog/docs/guide.md': 'A guide',
  };

  test('folders, own statuses, sections and renamed links are understood', async () => {
    const { repo, todos, found } = await imported('backlog', FILES);
    expect(await repo.states()).toEqual({
      'app-1-10': 'ready',
      'app-2': 'done',
      'draft-2': 'blocked',
      'app-3': 'dropped',
    });
    expect(todos['app-1-10']).toMatchObject({
      title: '1e3',
      priority: 1,
      depends_on: ['app-2'],
      body: '## Description\n\nWhy\n\n## From Backlog.md\n\n- status: todo in tasks\n- assignee: @maintainer\n- created_date: 01/02/26',
      notes: [{ text: 'A note' }, { by: '@maintainer', at: '2026-07-04T14:05:00.000Z', text: 'A comment' }],
    });
    expect([found('unreadable').length, found('not_work').length]).toEqual([1, 1]);
  });

  test('files saved on Windows give the same Todos', async () => {
    const saved = Object.fromEntries(
      Object.entries(FILES).map(([name, text]) => [name, `\ufeff${text.replaceAll('\n', '\r\n')}`]),
    );
    const words = ({ todos }) =>
      Object.values(todos).map(({ id, state, body, notes }) => [id, state, body, notes.map(({ text }) => text)]);
    expect(words(await imported('backlog', saved))).toEqual(words(await imported('backlog', FILES)));
  });
});

describe('LoopX', () => {
  const state = (mark = ' ', status = 'open') => `## Objective

Ship it

## Non-Goals

- [ ] No rewrite

## User Todo / Owner Review Reading Queue

- [${mark}] Which name?
  <!-- loopx:todo todo_id=todo_ask status=${status} task_class=user_gate unblocks_todo_id=todo_name -->

## Agent\u00a0Todo

- [ ] [P0] Rename the field
  everywhere
  <!-- loopx:todo todo_id=todo_name status=blocked note=100%25%20sure%2C%20a+b&c -->
- [-] Release
  <!-- loopx:todo todo_id=todo_release status=deferred resume_when=todo_done:todo_old -->
- [-] Announce
  <!-- loopx:todo todo_id=todo_news status=deferred resume_when=pr_merged:%2312 -->
- [ ] By hand

## Completed Work Archive

- [x] Old way
  <!-- loopx:todo todo_id=todo_old status=done superseded_by=todo_name -->
`;
  const registry = (...ids) => JSON.stringify({ goals: ids.map((id) => ({ id, state_file: 'state.md' })) });

  test('a user Todo becomes a Gate, and deferrals and successors keep their meaning', async () => {
    const { repo, goal, todos, found } = await imported('loopx', {
      '.loopx/registry.json': registry('ship'),
      'state.md': state(),
    });
    expect(goal).toMatchObject({
      id: 'ship',
      objective: 'Ship it',
      gates: [{ id: 'todo-ask', question: 'Which name?', blocks: ['todo-name'] }],
    });
    expect(todos).toMatchObject({
      'todo-name': {
        title: 'Rename the field everywhere',
        priority: 0,
        gates: ['todo-ask'],
        notes: [{ text: '100% sure, a+b&c' }],
      },
      'todo-release': { depends_on: ['todo-name'] },
      'todo-news': { defer_until: 'pr_merged:12' },
      'todo-old': { state: 'superseded', successor: 'todo-name' },
      'by-hand': { state: 'ready' },
    });
    expect(found('not_work')).toEqual(['the section "Non-Goals", with 1 checkbox line']);
    expect(await repo.ok('import loopx .')).toMatchObject({ changed: false });
    expect(await repo.write({ 'state.md': state('x', 'done') }).ok('import loopx .')).toMatchObject({ changed: false });
  });

  test('several Goals are offered one by one', async () => {
    const { repo } = await project({ plan: null });
    repo.write({ '.loopx/registry.json': registry('one', 'two'), 'state.md': state() });
    expect((await repo.run('import loopx .')).error.next).toHaveLength(2);
    expect(await repo.ok('import loopx . --goal-id two')).toMatchObject({ goal_id: 'two' });
  });
});

test('a wrong path or file is refused by name, and creates no Goal', async () => {
  const { repo } = await project({ plan: null });
  repo.write({ 'utf16.jsonl': Buffer.from('\ufeff{"id":"a"}', 'utf16le') });
  const codes = [];
  for (const line of ['beads gone', 'beads .', 'backlog .', 'loopx .', 'beads README.md', 'beads utf16.jsonl']) {
    const { exit, error } = await repo.run(`import ${line}`);
    codes.push(`${exit} ${error.code}`);
  }
  expect(codes).toEqual([
    '2 not_found',
    '2 no_tracker',
    '2 no_tracker',
    '2 no_tracker',
    '2 no_items',
    '2 unreadable_file',
  ]);
  expect((await repo.ok('goal list')).goals).toEqual([]);
});
