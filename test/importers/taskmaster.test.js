import { expect, test } from 'vitest';
import { loadTracker } from '../../src/importers/load.ts';
import { readTaskmaster } from '../../src/importers/sources/taskmaster.ts';
import { folderWith, imported } from './support.js';

const task = (id, fields) => ({ id, title: `Task ${id}`, status: 'pending', ...fields });
const read = (json) => readTaskmaster('tasks.json', structuredClone(json));
const goalOf = (...tasks) => imported(read({ tasks }), 'Task Master');

test('every field arrives, and a subtask has the priority of its task', () => {
  const fields = { description: 'Why', details: 'How', testStrategy: 'Run it', priority: 'High', complexity: 7 };
  const { todos } = goalOf(
    task(1, { ...fields, subtasks: [task(1, { parentTaskId: 1, acceptanceCriteria: 'Works' })] }),
  );
  expect(todos[1]).toMatchObject({
    source: '1',
    priority: 1,
    depends_on: ['1-1'],
    body: 'Why\n\n## Details\n\nHow\n\n## Test strategy\n\nRun it\n\n## From Task Master\n\n- status: pending\n- complexity: 7',
  });
  expect(todos['1-1']).toMatchObject({
    source: '1.1',
    state: 'ready',
    priority: 1,
    body: '## Acceptance criteria\n\nWorks\n\n## From Task Master\n\n- status: pending\n- parent: 1',
  });
});

test.each([
  [[1], ['5-1']],
  [['1'], ['5-1']],
  [['5.1'], ['5-1']],
  [[5.1], ['5-1']],
  [['1.1'], ['1-1']],
  [[2], ['2']],
  [[3], ['3']],
  [['Task 03'], ['3']],
  ['1, #3', ['5-1', '3']],
  [[{ id: 3 }], ['3']],
  [[5], []],
  [null, []],
])('in subtask 5.2, the dependencies %j are %j', (dependencies, expected) => {
  const subtasks = [task(1), task('5.2', { dependencies })];
  const goal = goalOf(task(1, { subtasks: [task(1)] }), task('2'), task(3), task(5, { subtasks }));
  expect(goal.todos['5-2'].depends_on).toEqual(expected);
  expect(goal.result.findings).toEqual([]);
});

test.each([
  ['pending', 'open', 'open'],
  ['In Progress', 'open', 'open'],
  [undefined, 'open', 'open'],
  ['review', 'held', 'held'],
  ['blocked', 'held', 'held'],
  ['deferred', 'held', 'held'],
  ['done', 'done', 'held'],
  ['completed', 'done', 'held'],
  ['cancelled', 'dropped', 'dropped'],
])('a task that is %s is %s, and its pending subtask is %s', (status, own, pending) => {
  const { items } = read({ tasks: [task(1, { status, subtasks: [task(1), task(2, { status: 'done' })] })] });
  expect(items.map((item) => item.status)).toEqual([own, pending, 'done']);
});

const TAGGED = {
  master: { tasks: [task(1)], metadata: {} },
  api: { tasks: [task(1), task(2, { dependencies: [1] })] },
};

test('each tag has its own ids, and a file that gains tags keeps its Todos', () => {
  const goal = goalOf(task(1)).import(read(TAGGED));
  expect(goal.result.existing).toBe(1);
  expect(goal.each('state')).toEqual({ 1: 'ready', 'api-1': 'ready', 'api-2': 'blocked' });
  expect(goal.todos['api-2']).toMatchObject({ source: 'api:2', labels: ['api'], depends_on: ['api-1'] });
});

test("only the project's current tag starts without a person's approval", () => {
  const folder = folderWith({
    '.taskmaster/tasks/tasks.json': `\ufeff${JSON.stringify(TAGGED)}`,
    '.taskmaster/state.json': '{ "currentTag": "api" }',
  });
  const goal = imported(loadTracker('taskmaster', folder));
  expect(goal.todos).toMatchObject({ 1: { gates: [goal.result.heldGate] }, 'api-1': { state: 'ready' } });
});

test('what cannot be read is named, and the rest comes in', () => {
  const tasks = [null, { title: 'Lost' }, task(1, { subtasks: ['Only text', task(2)] })];
  const goal = imported(read({ master: { tasks }, broken: {} }));
  expect(Object.keys(goal.todos)).toEqual(['1', '1-2']);
  expect(goal.result.findings.map(({ where, message }) => `${where}: ${message}`)).toEqual([
    'tasks.json, master, entry 1: the task is not a JSON object',
    'tasks.json, master, entry 2: the task "Lost" has no id',
    'tasks.json, master, subtask 1 of task 1: the task is not a JSON object',
    'tasks.json: the tag "broken" has no list "tasks"',
  ]);
});

test('a file that was edited by hand is read, or its fault is named', () => {
  const load = (text) => loadTracker('taskmaster', folderWith({ 'tasks.json': text }));
  expect(load('// The plan\n{ "tasks": [{ "id": 1, },] }').items).toMatchObject([{ source: '1' }]);
  expect(() => load('{ "tasks": [\n{ "id": 1 }\n{ "id": 2 }] }')).toThrow('line 3 is not valid JSON (comma expected)');
  expect(() => load('```json\n{ "tasks": [] }\n```')).toThrow('wrapped in a Markdown code fence');
});
