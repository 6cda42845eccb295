// The rules that hold for every tool, shown on Beads issues.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openGate } from '../../src/core/gate/open.ts';
import { addTodo } from '../../src/core/todo/edit.ts';
import { retire } from '../../src/core/todo/retire.ts';
import { checkedYaml } from '../../src/store/changes.ts';
import { beads, imported, issue, MemoryGoal } from './support.js';

test('duplicates, dangling links, cycles and broken lines are reported, and stop nothing', () => {
  const goal = imported(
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
  const { todos, result } = goal;
  expect(Object.values(todos).map(({ id, depends_on }) => [id, ...depends_on])).toEqual([
    ['a', 'b'],
    ['b'],
    ['a-dup2'],
    ['c'],
  ]);
  expect(
    ['duplicate_id', 'dangling_link', 'cycle', 'unreadable', 'not_work'].map((kind) => goal.found(kind).length),
  ).toEqual([1, 1, 2, 2, 1]);
  expect(result.findings.find(({ kind }) => kind === 'unreadable').where).toBe('issues.jsonl:2');
  expect(todos.c.body).toContain('links left out: gone, c');
});

test('a parent waits for its children, and they wait for what blocks it', () => {
  const { todos } = imported(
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

test('children that their parent lists as dependencies do not wait for each other', () => {
  const goal = imported(
    beads(
      issue('epic', {}, 'blocks a', 'blocks b'),
      issue('a', {}, 'parent-child epic'),
      issue('b', {}, 'parent-child epic'),
    ),
  );
  expect(goal.each('depends_on')).toEqual({ epic: ['a', 'b'], a: [], b: [] });
});

test('a later import adds what is new, and never undoes what happened here', () => {
  const goal = imported(beads(issue('a'), issue('b')));
  retire(goal.tx, goal.g, goal.g.todos.get('a'), 'done');
  goal.import(beads(issue('c', {}, 'blocks b'), issue('a'), issue('b', { status: 'closed' })));
  expect(goal.result).toMatchObject({ existing: 2, findings: [{ kind: 'changed' }] });
  expect(goal.each('state')).toEqual({ a: 'done', b: 'ready', c: 'blocked' });
});

test("the Goal's own Todos and Gates keep their ids, and a name that Windows reserves is not used", () => {
  const goal = new MemoryGoal();
  addTodo(goal.tx, goal.g, { id: 'a', title: 'Implement formatter' });
  openGate(goal.tx, goal.g, { id: 'g', question: 'Which name?', blocks: ['a'] });
  goal.import(beads(issue('a'), issue('g'), issue('con')));
  expect(goal.todos.a.title).toBe('Implement formatter');
  expect(Object.keys(goal.todos)).toEqual(['a', 'a-dup2', 'g-dup2', expect.stringMatching(/^t-/)]);
});

test('credentials and text past a limit are reported', () => {
  const token = `ghp_${'a'.repeat(36)}`;
  const goal = imported(beads(issue('a', { title: `${token} ${'t'.repeat(600)}`, notes: 'n'.repeat(70_000) })));
  const { todos, result } = goal;
  expect(JSON.stringify([todos, result])).not.toContain(token);
  expect(todos.a.body).toContain('t'.repeat(600));
  expect([goal.found('credential').length, goal.found('shortened')]).toEqual([
    1,
    ['"a": the note was cut from 70000 to 64000 characters'],
  ]);
});

test('any tracker imports whole and leaves sound state', () => {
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
  const property = fc.property(tracker, (issues) => {
    const read = beads(...issues.map(([name, rest, links]) => issue(name, rest, ...links)));
    const goal = imported(read);
    expect(Object.values(goal.result.added).reduce((a, b) => a + b)).toBe(issues.length);
    // This throws for a record that the store would refuse.
    for (const todo of [...goal.g.todos.values(), ...goal.tx.allFinished(goal.g)]) checkedYaml('todos', todo);
    const before = structuredClone([goal.g, goal.todos]);
    expect(goal.import(read).result.existing).toBe(issues.length);
    expect([goal.g, goal.todos]).toEqual(before);
  });
  fc.assert(property, { seed: 7, numRuns: 60 });
});
